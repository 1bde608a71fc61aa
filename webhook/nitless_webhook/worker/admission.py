"""Whether we may work in a repository. Deliveries come in any order, so GitHub decides."""

from sqlalchemy import update

from nitless.store.app_tables import Installation, Repository
from nitless_webhook.database import Database
from nitless_webhook.projects import enrol
from nitless_webhook.worker.access import NOT_INSTALLED, NoAccessError, Token, Tokens


class Admission:
    def __init__(self, database: Database, tokens: Tokens) -> None:
        self._transaction, self._reading = database.transaction, database.reading
        self._tokens = tokens

    def admit(self, installation_id: int, repository_id: int) -> tuple[Token, str]:
        """A token, and the repository's name."""
        key = installation_id, repository_id
        with self._reading() as session:
            installation = session.get_one(Installation, installation_id)
            repository = session.get(Repository, key)
        if installation.is_deleted:
            raise NoAccessError(NOT_INSTALLED, True)
        if repository and not repository.is_removed and not installation.is_suspended:
            token = self._tokens.get(*key)
            # A name from a delivery may be old, and by now another repository's.
            if token.name_of(repository_id) in (repository.full_name, None):
                return token, repository.full_name
        # GitHub refuses a new token if the removal or suspension stands, and tells the name.
        token = self._tokens.get(*key, fresh=True)
        if not (name := token.name_of(repository_id) or (repository and repository.full_name)):
            raise NoAccessError(NOT_INSTALLED, True)
        with self._transaction() as session:
            # Locked, so that an uninstall cannot pass over the repository's row.
            installation = session.get_one(Installation, installation_id, with_for_update=True)
            if installation.is_deleted:
                raise NoAccessError(NOT_INSTALLED, True)
            installation.is_suspended = False
            facts = {"full_name": name, "is_removed": False}
            session.merge(Repository(installation_id=installation_id, id=repository_id, **facts))
            enrol(session, installation_id, {repository_id: name})
        return token, name

    def note_refusal(self, installation_id: int, repository_id: int, error: NoAccessError) -> None:
        with self._transaction() as session:
            if error.is_removed:
                row = update(Repository).filter_by(
                    installation_id=installation_id, id=repository_id
                )
                session.execute(row.values(is_removed=True))
            else:
                session.get_one(Installation, installation_id).is_suspended = True
