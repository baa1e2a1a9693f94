"""The sensors and the schedule that a contract asks for."""

import json
import time
from collections.abc import Iterator
from itertools import takewhile

import dagster as dg

from corpus_audit.assets.keys import ARRIVAL_TAG, COMMITS_TAG, NOTIFY_TAG, SOURCE_TAG, VERDICT_TAG, Keys
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.watching import Watch
from corpus_audit.notifications.recording import alert_owner
from corpus_audit.notifications.sending import send_due, unsent_in_words
from corpus_audit.operations.arrivals import (
    Candidate,
    ContractWatcher,
    HubWatcher,
    InboxWatcher,
    Watcher,
    hub_sources,
    is_at_rest,
)
from corpus_audit.operations.standing import standing_source
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest

ATTEMPTS = 3
_TICK_S = 30
_WATCHED_TAG, _ATTEMPT_TAG = "corpus-audit/watched", "corpus-audit/attempt-at"
_STATUS = dg.DagsterRunStatus
_UNFINISHED = [_STATUS.NOT_STARTED, _STATUS.QUEUED, _STATUS.STARTING, _STATUS.STARTED, _STATUS.CANCELING]
_NEVER_LAUNCHED_S = 600


class Watching:
    """One watched run of a data set goes at a time, so that its deliveries are logged in the order they came."""

    def __init__(self, contract: Contract, keys: Keys) -> None:
        self.contract, self.keys, self.watch = contract, keys, contract.watch or Watch()
        self._tags = {_WATCHED_TAG: keys.group, NOTIFY_TAG: "true"}

    def sensors(self) -> Iterator[dg.SensorDefinition]:
        if hub_sources(self.contract):
            yield self._sensor("commits", "Audits each new commit of the repo.", HubWatcher)
        if self.watch.inbox:
            yield self._sensor("inbox", "Audits each delivery that has settled in the inbox.", InboxWatcher)
        if self.contract.watch or self.contract.notify:
            yield self._sensor(
                "contract", "Audits the latest delivery again when the contract or its files change.", ContractWatcher
            )
        if self.contract.notify:
            yield self._outbox()

    def schedules(self) -> Iterator[dg.ScheduleDefinition]:
        def audit(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
            store = Store()
            if self._is_busy(context.instance, store):
                return dg.SkipReason("An audit is running already.")
            if not is_at_rest(self.contract, store, standing_source(self.contract, store)):
                return dg.SkipReason("The inbox has no delivery that has been audited and is still as it was.")
            return dg.RunRequest(tags=self._tags)

        if self.watch.schedule:
            yield dg.ScheduleDefinition(
                name=f"{self.keys.group}_schedule",
                job_name=self.keys.job,
                cron_schedule=self.watch.schedule,
                execution_timezone=self.watch.timezone,
                execution_fn=audit,
                default_status=dg.DefaultScheduleStatus.RUNNING,
            )

    def _sensor(self, name: str, description: str, kind: type[Watcher]) -> dg.SensorDefinition:
        is_asked_for = self.contract.watch or self.contract.notify

        @dg.sensor(
            name=f"{self.keys.group}_{name}",
            job_name=self.keys.job,
            description=description,
            minimum_interval_seconds=int(min(self.watch.every, _TICK_S)),
            default_status=dg.DefaultSensorStatus.RUNNING if is_asked_for else dg.DefaultSensorStatus.STOPPED,
        )
        def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
            store, watcher = Store(), kind.model_validate_json(context.cursor or "{}")
            # Asked first: a run that ends between the two would otherwise look as if it had given no verdict.
            is_busy = self._is_busy(context.instance, store)
            candidates = watcher.look(self.contract, store, time.time())
            context.update_cursor(watcher.model_dump_json())
            if is_busy:
                return dg.SkipReason(f"An audit is running; {len(candidates)} unfinished.")
            answers = (self._request(context.instance, store, candidate) for candidate in candidates)
            return next(filter(None, answers), None) or dg.SkipReason(watcher.problem or "Nothing new.")

        return sensor

    def _request(
        self, instance: dg.DagsterInstance, store: Store, candidate: Candidate
    ) -> dg.RunRequest | dg.SkipReason | None:
        """Return the run for a candidate, or None once it has had all its attempts.

        A changed contract earns it new ones.
        """
        attempt_at = digest(candidate.token, self.contract)
        runs = instance.get_run_records(dg.RunsFilter(tags={_ATTEMPT_TAG: attempt_at}))
        # A run that gave a verdict belongs to an earlier occasion with the same token.
        runs = list(takewhile(lambda record: record.dagster_run.tags.get(VERDICT_TAG, "error") == "error", runs))
        if len(runs) >= ATTEMPTS:
            body = (
                f"{ATTEMPTS} runs on {candidate.name} ended without a verdict, so it is not tried again until it or "
                "the contract changes. Their logs are in `corpus-audit ui`. To audit it now: corpus-audit run --notify."
            )
            alert_owner(self.contract, store, f"gave up {attempt_at}", "an audit could not be finished", body)
            return None
        if runs and time.time() < runs[0].update_timestamp.timestamp() + (len(runs) - 1) * self.watch.every:
            return dg.SkipReason(f"The last run on {candidate.name} gave no verdict. It will be tried again.")
        tags = {ARRIVAL_TAG: candidate.token, _ATTEMPT_TAG: attempt_at}
        if candidate.source:
            tags[SOURCE_TAG] = candidate.source
        if candidate.commits:
            tags[COMMITS_TAG] = json.dumps(candidate.commits)
        return dg.RunRequest(tags=self._tags | tags)

    def _is_busy(self, instance: dg.DagsterInstance, store: Store) -> bool:
        """Return whether a watched run is going. One whose process was killed is failed here."""
        is_busy = False
        for record in instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED, tags=self._tags)):
            run, age = record.dagster_run, time.time() - record.create_timestamp.timestamp()
            if store.workers.killed(run.run_id) or (run.status == _STATUS.NOT_STARTED and age > _NEVER_LAUNCHED_S):
                instance.report_run_failed(run, "The run's process was killed.")
                store.workers.forget(run.run_id)
            else:
                is_busy = True
        return is_busy

    def _outbox(self) -> dg.SensorDefinition:
        @dg.sensor(
            name=f"{self.keys.group}_outbox",
            description="Sends the notices that have not got through yet.",
            minimum_interval_seconds=int(min(self.watch.every, _TICK_S)),
            default_status=dg.DefaultSensorStatus.RUNNING,
        )
        def outbox() -> dg.SkipReason:
            store = Store()
            send_due(self.contract, store)
            return dg.SkipReason("\n".join(unsent_in_words(self.contract, store)) or "No notice is waiting.")

        return outbox
