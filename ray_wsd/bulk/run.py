"""A whole run: from the names of the inputs to a finished output folder, exactly once."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from os import PathLike
from typing import Any

from ray_wsd.bulk.errors import OutputError
from ray_wsd.bulk.executor import Executor, Monitor
from ray_wsd.bulk.lock import exclusive
from ray_wsd.bulk.options import AnnotateOptions
from ray_wsd.bulk.output import OutputFolder
from ray_wsd.bulk.parts import Counts
from ray_wsd.bulk.plan import Plan, Request, default_shard_size, staged_names
from ray_wsd.bulk.worker import Job, refuse_bad_records
from ray_wsd.core import storage
from ray_wsd.core.errors import InputError, WsdError
from ray_wsd.core.schema import FORMAT_VERSION
from ray_wsd.model.folder import model_hash
from ray_wsd.text.collection.discovery import discover
from ray_wsd.text.collection.reader import first_record
from ray_wsd.text.collection.shards import Shard
from ray_wsd.text.collection.survey import Surveyor

_NOTES_SHOWN = 10


@dataclass(frozen=True)
class Summary:
    counts: Counts  # of the whole folder
    shards: int
    # What this call did. It is less than the whole after a resume, and nothing after a success.
    new_shards: int
    new_tokens: int
    seconds: float

    @property
    def tokens_per_second(self) -> float:
        return self.new_tokens / self.seconds


def annotate_collection(
    inputs: storage.Location | Sequence[storage.Location],
    output: storage.Location,
    options: AnnotateOptions | None = None,
    *,
    executor: Executor | None = None,
    monitor: Monitor | None = None,
) -> Summary:
    """Annotate files, folders, globs or URIs into a folder of Parquet, or finish doing so.

    By default the work is done in this process, and Ray need not be installed.
    """
    inputs = [inputs] if isinstance(inputs, str | PathLike) else inputs
    options = options or AnnotateOptions()
    if options.model:  # workers have another working directory
        options = replace(options, model=storage.absolute(options.model))
    return _Run(inputs, output, options, executor or Executor(), monitor or Monitor()).complete()


def skipped_notes(skipped: dict[str, str]) -> list[str]:
    return _shortened([f"Skipped {name}: {why}." for name, why in skipped.items()], "skipped")


def _shortened(notes: list[str], key: str) -> list[str]:
    if len(notes) <= _NOTES_SHOWN:
        return notes
    rest = len(notes) - _NOTES_SHOWN
    return [*notes[:_NOTES_SHOWN], f'And {rest:,} more. The manifest will list all under "{key}".']


class _Run:
    def __init__(
        self,
        inputs: Sequence[storage.Location],
        output: storage.Location,
        options: AnnotateOptions,
        executor: Executor,
        monitor: Monitor,
    ) -> None:
        self._started = time.perf_counter()
        self._inputs = inputs
        self._options = options
        self._executor = executor
        self._monitor = monitor
        self._output = OutputFolder.at(output)
        collection = discover(inputs, options.read, self._output.uri)
        self._files, self._skipped = collection.files, collection.skipped
        self._has_pipe = any(file.is_pipe for file in self._files)
        for file in self._files:
            if self._output.owns(file.uri):
                raise InputError(f"The input {file.source} is in the output. Give -o a new folder.")
        self._request = Request.of(self._files, model_hash(options.model), options)
        self._needed: set[str] = set()  # staged input that a later run would resume from

    def complete(self) -> Summary:
        # Before the lock, so that a run with nothing to do writes nothing.
        saved = self._saved_run()
        if saved and not self._has_pipe and self._output.is_finished():
            done = self._output.finished_parts(saved[0])
            if len(done) == len(saved[1].pieces):
                return self._summary(done, [])
        for note in skipped_notes(self._skipped):
            self._monitor.note(note)
        first_record([file for file in self._files if not file.is_pipe], self._options.read)
        with exclusive(self._output.uri, self._monitor.note) as check_hold:
            self._needed = self._output.staged()
            try:
                with closing(self._executor):
                    return self._work(check_hold)
            except BaseException:
                with suppress(WsdError):
                    check_hold()
                    self._output.sweep(keep=self._needed)
                raise

    def _saved_run(self) -> tuple[str, Plan] | None:
        """The run to resume. Raises if the folder holds another."""
        saved = None if self._options.overwrite else self._output.read_plan()
        if saved is None:
            self._output.check_replaceable(overwrite=self._options.overwrite)
            return None
        plan = Plan.from_json(saved)
        if plan is None:
            raise self._changed(["it was made by another command or release"])
        changes = self._request.changes_since(plan.request)
        if self._options.shard_size not in (None, plan.shard_size):
            changes.append(
                f"--shard-size was {plan.shard_size} and is now {self._options.shard_size}"
            )
        if changes:
            raise self._changed(changes)
        return saved["run"], plan

    def _changed(self, changes: list[str]) -> OutputError:
        listed = "".join(f"\n  {change}" for change in changes)
        return OutputError(
            f"{self._output} holds a different run:{listed}\n"
            "Choose another output folder, or give --overwrite to replace that run."
        )

    def _work(self, check_hold: Callable[[], None]) -> Summary:
        saved = self._saved_run()  # again, as another driver may have been here since
        self._executor.prepare(self._files, self._output, self._options)
        if saved:
            run_id, plan = saved
            done = self._output.finished_parts(run_id)
        else:
            # An old run is deleted only once the new input has passed its checks.
            plan = self._survey(None)
            check_hold()
            run_id, done = self._output.begin(plan.to_json()), {}
            self._output.sweep(keep=staged_names(plan.shards(self._files)))
        todo = [shard for shard in plan.shards(self._files) if shard.number not in done]
        self._needed = staged_names(todo)
        if saved:
            self._resume(plan, todo, done)
        if todo:
            self._output.reopen()
            job = Job(self._output, run_id, self._request.model_hash, self._options)
            total = sum(piece.size for pieces in plan.pieces for piece in pieces)
            self._monitor.start("Annotating", total, total - sum(shard.size for shard in todo))
            sizes = {shard.number: shard.size for shard in todo}
            for number, counts in self._executor.annotate(job, todo):
                check_hold()
                done[number] = counts
                self._monitor.advance(sizes[number])
            self._check_inputs_unchanged()
        summary = self._summary(done, todo)
        check_hold()
        if self._output.is_finished():
            self._output.sweep()
        else:
            self._output.finish(self._manifest(plan, summary), summary.shards)
        if others := self._output.other_files():
            self._monitor.note(
                f"{self._output} also holds {others[0]}, so read the result as part-*.parquet."
            )
        return summary

    def _survey(self, saved: Plan | None) -> Plan:
        read = self._options.read
        files = saved.in_order(self._files) if saved else self._files
        size = saved.shard_size if saved else self._options.shard_size
        size = size or default_shard_size(files, read.limit)
        self._monitor.start("Checking", sum(file.size or 0 for file in files), 0)
        surveyor = Surveyor(read, size, self._output.uri)
        survey = surveyor.survey(files, self._executor.map, self._monitor.advance)
        if not survey.shards:
            more = " and the other inputs" * (len(files) > 1)
            raise InputError(f"There are no records in {files[0].source}{more}.")
        for note in _shortened(survey.notes, "notes"):
            self._monitor.note(note)
        return Plan(self._request, size, survey.shards, survey.notes)

    def _resume(self, plan: Plan, todo: list[Shard], done: dict[int, Counts]) -> None:
        if self._options.strict:
            refuse_bad_records(sum(done.values(), Counts()))
        # Only reading a pipe again can show that it holds the same.
        must_read = self._has_pipe or not self._needed <= self._output.staged()
        if must_read and self._survey(plan).pieces != plan.pieces:
            raise self._changed(["the input has other content"])
        if todo and done:
            self._monitor.note(f"Resuming: {len(done):,} of {len(plan.pieces):,} shards are done.")
        # A shard that a dead driver left stays under suspicion, but gets its attempts back.
        for number in self._output.attempted():
            storage.write_bytes(self._output.attempt_path(number), b"1")

    def _check_inputs_unchanged(self) -> None:
        try:
            files = discover(self._inputs, self._options.read, self._output.uri).files
        except WsdError:  # deleting an input once it has been read does no harm
            return
        for file in files:
            now = [file.size, file.version]
            if self._request.inputs.get(file.source, now) != now:
                raise InputError(
                    f"{file.source} was modified during the run, so the output may not match it. "
                    "When it is no longer being written, run again with --overwrite."
                )

    def _summary(self, done: dict[int, Counts], new: list[Shard]) -> Summary:
        counts = sum((done[number] for number in sorted(done)), Counts())
        if self._options.strict:
            refuse_bad_records(counts)
        new_tokens = sum(done[shard.number].tokens for shard in new)
        return Summary(counts, len(done), len(new), new_tokens, time.perf_counter() - self._started)

    def _manifest(self, plan: Plan, summary: Summary) -> dict[str, Any]:
        model = self._options.model
        return {
            "format_version": FORMAT_VERSION,
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "model": storage.redact(model) if model else "bundled",
            "model_hash": plan.request.model_hash,
            "options": plan.request.options | {"shard_size": plan.shard_size},
            "counts": {"shards": summary.shards, **asdict(summary.counts)},
            "speed": {
                "shards": summary.new_shards,
                "tokens": summary.new_tokens,
                "seconds": round(summary.seconds, 2),
                "tokens_per_second": round(summary.tokens_per_second),
            },
            "inputs": [
                {"source": source, "size": size, "version": version}
                for source, (size, version) in plan.request.inputs.items()
            ],
            "skipped": self._skipped,
            "notes": plan.notes,
        }
