"""The route that benches publish to."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from pqrig_service.problems import documented
from pqrig_service.upload_format import Upload

_SCHEMAS = "#/components/schemas/"
_BODY = {
    "required": True,
    "content": {"application/json": {"schema": {"$ref": f"{_SCHEMAS}Upload"}}},
}
router = APIRouter(tags=["publishing"])


class Receipt(BaseModel):
    results_stored: int = Field(description="The next upload's `results_before`.")


@router.post(
    "/uploads",
    responses=documented(400, 401, 403, 409, 413, 414, 422, 503),
    openapi_extra={"requestBody": _BODY},
)
async def upload_run(request: Request) -> Receipt:
    """Bring the copy of a run up to date. All that is acknowledged is on disk.

    Results that are already here are passed over, and those beyond a gap are not taken.
    """
    return Receipt(results_stored=await request.app.state.intake.receive(await request.body()))


def body_schemas() -> dict[str, Any]:
    """For the OpenAPI document: the route takes bytes, so FastAPI does not know of these."""
    schema = Upload.model_json_schema(ref_template=_SCHEMAS + "{model}")
    parts = schema.pop("$defs")
    return {**parts, "Upload": schema}
