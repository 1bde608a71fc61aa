"""Apps, installations and webhook deliveries."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .common import timestamp, user_json

if TYPE_CHECKING:
    from ..app import App
    from ..installation import Installation
    from ..repository import Repository
    from ..webhooks import Delivery


def app_json(app: App) -> dict:
    page = f"{app.site.server_url}/{app.site.apps_path}/{app.slug}"
    return {
        "id": app.id,
        "node_id": f"A_{app.id}",
        "client_id": app.client_id,
        "slug": app.slug,
        "name": (app.manifest or {}).get("name", app.slug),
        "description": None,
        "owner": user_json(app.site, app.owner),
        "permissions": dict(app.permissions),
        "events": list(app.events),
        **dict.fromkeys(("html_url", "external_url"), page),
        **dict.fromkeys(("created_at", "updated_at"), timestamp(app.created_at)),
    }


def installation_json(installation: Installation) -> dict:
    site, app = installation.site, installation.app
    account = user_json(site, installation.account)
    return {
        "id": installation.id,
        "app_id": app.id,
        "app_slug": app.slug,
        "account": account,
        "target_id": account["id"],
        "target_type": account["type"],
        "repository_selection": installation.selection,
        "permissions": dict(installation.permissions),
        "events": list(app.events),
        "access_tokens_url": f"{site.api_url}/app/installations/{installation.id}/access_tokens",
        "repositories_url": f"{site.api_url}/installation/repositories",
        "html_url": f"{site.server_url}/settings/installations/{installation.id}",
        "single_file_name": None,
        "suspended_at": timestamp(installation.suspended_at),
        "suspended_by": installation.suspended_at and user_json(site, "maya"),
        **dict.fromkeys(("created_at", "updated_at"), timestamp(installation.created_at)),
    }


def repository_stub_json(repo: Repository) -> dict:
    """All that installation events say of a repository."""
    return {
        "id": repo.id,
        "node_id": f"R_{repo.id}",
        "name": repo.name,
        "full_name": repo.full_name,
        "private": repo.private,
    }


def delivery_json(delivery: Delivery) -> dict:
    payload = delivery.message.payload
    return {
        "id": delivery.id,
        "guid": delivery.guid,
        "delivered_at": timestamp(delivery.delivered_at),
        "redelivery": delivery.redelivery,
        "duration": round(delivery.duration, 2),
        "status": delivery.status,
        "status_code": delivery.status_code,
        "event": delivery.message.event,
        "action": payload.get("action"),
        "installation_id": (payload.get("installation") or {}).get("id"),
        "repository_id": (payload.get("repository") or {}).get("id"),
        "throttled_at": None,
    }
