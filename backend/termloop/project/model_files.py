"""Saving a project's model as one file, from which other projects can start, and loading it."""

from pathlib import Path

from termloop.errors import TermloopError
from termloop.features.priors.distillation import DistilledModel, distill_model
from termloop.io.decoding import read_bytes
from termloop.io.output_guard import check_replaceable, write_output
from termloop.project.verdicts.decisions import Status
lazy from termloop.project.project import Project


def save_model(project: Project, path: str | Path, *, force: bool = False) -> int:
    """Write the weights and decided terms of `project`, but no sentence, to `path`. Returns the number of terms.

    `force` permits replacing a file that is not Termloop's unchanged output. Runs a full round if one is due.
    """
    check_replaceable(Path(path), project.exports, force=force)
    snapshot, decisions, model = project.trainer.ensure_trained()
    if not len(decisions.labels):
        raise TermloopError(
            "No candidate has been judged, so there is nothing to save. Review some, or import a glossary."
        )
    initial_model, term_lists = project.documents.initial_model, []
    inherited_lists = (initial_model.accepted, initial_model.rejected) if initial_model else ([], [])
    for status, inherited in zip((Status.ACCEPTED, Status.REJECTED), inherited_lists, strict=True):
        keys = snapshot.index.compute_keys(inherited).tolist()
        terms = [term for term, key in zip(inherited, keys, strict=True) if key not in decisions.by_key]
        # Only candidates are saved, because a typed term may be a whole sentence.
        term_lists.append(sorted(terms + [d.term for d in decisions.filter_status(status) if d.candidate >= 0]))
    word_table = "folder" if Path(project.settings.word_table).is_absolute() else project.settings.word_table
    settings = {"lang": project.settings.lang, "word_table": word_table}
    with write_output(Path(path), project.exports, force=force) as temporary_path:
        distilled = distill_model(snapshot.features, model.probabilities, settings, *term_lists)
        temporary_path.write_text(
            distilled.add_networks(model.networks or project.encoding.saved_networks).dumps(), "utf-8"
        )
    return sum(map(len, term_lists))


def load_model(path: str | Path) -> DistilledModel:
    """Return the model that `save_model` wrote to `path`."""
    try:
        return DistilledModel.loads(read_bytes(Path(path)))
    except (ValueError, TypeError, RecursionError) as error:
        message = f"{path} is not a model that this Termloop can read ({str(error).rstrip('.')})."
        raise TermloopError(f"{message} Make one with `termloop save -o FILE`.") from error
