"""Templates, in which every value is text unless it is `Markup`."""

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from nitless_webhook.dashboard.filters import FILTERS

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= FILTERS


def compile_templates() -> None:
    """Or each page's first visitor would wait for it."""
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)


def render(
    request: Request, template: str, status_code: int = 200, /, **values: object
) -> HTMLResponse:
    caller = getattr(request.state, "caller", None)
    page = _TEMPLATES.get_template(template).render(values, request=request, caller=caller)
    # A path or a line of code need not be UTF-8.
    return HTMLResponse(page.encode(errors="backslashreplace"), status_code)
