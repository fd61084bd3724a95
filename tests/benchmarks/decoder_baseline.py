"""The published decoder's cycles, which the sizing tests hold `--fit` to as well."""

SETS = [f"c{number}" for number in range(1, 10)]
# Equation 11 of Zoni et al. with their Table 4. They give no figures for the xc7a100t.
PAPER = {
    "xc7a12t": (110484, 103200, 94500, 614952, 288600, 254200, 1816620, 999648, 2203760),
    "xc7a200t": (4644, 3900, 3420, 14850, 12100, 12360, 19944, 22512, 23660),
}
