from pathlib import Path

from tests.rtl.lint import lint_core


def test_lint(tmp_path):
    lint_core(tmp_path, "ledacrypt-v3/c3/decode", Path(__file__).with_name("recital"))
