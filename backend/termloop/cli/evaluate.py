"""The commands that compare with a gold list: `score` and `simulate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import termloop
from termloop.cli import options
from termloop.cli.console import print_note, show_spinner
from termloop.constants import DEFAULT_STRATEGY
lazy from termloop.project.project import is_project
lazy from termloop.report.plots import check_plot_path, plot_simulation
lazy from termloop.report.terminal import format_score, format_simulation


def score(
    terms: Annotated[Path, Argument(help="An export, or any term list with the best first.", show_default=False)],
    gold: options.GoldPath,
    subset: options.Subset = None,
    column: Annotated[str | None, Option(metavar="NAME", help="The column or language that holds the terms.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Measure a term list against a gold list."""
    result = termloop.score_file(terms, termloop.load_gold(gold, subset), column=column)
    print(json.dumps(asdict(result), indent=2) if as_json else format_score(result))


def simulate(
    gold: options.GoldPath,
    budget: Annotated[
        list[int] | None,
        Option(metavar="N", help="Verdicts to give; repeat it to report at several.", show_default="200, 500, 1000"),
    ] = None,
    seeds: Annotated[int, Option(metavar="N", help="How many runs to average.")] = 3,
    strategy: options.Strategy = DEFAULT_STRATEGY,
    learner: Annotated[str | None, Option(metavar="NAME", help=options.LEARNER_HELP)] = None,
    wrong: Annotated[float, Option(metavar="SHARE", help="Answer this share of the rows wrongly.")] = 0,
    unread: Annotated[float, Option(metavar="SHARE", help="Leave this share of the rows as pre-ticked.")] = 0,
    audit: Annotated[float, Option(metavar="SHARE", help="Draw this share of the rows at random.")] = 0.1,
    batch: Annotated[int, Option(metavar="N", help="Verdicts between rounds.")] = 50,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the learning curve: .png, .svg or .pdf.")] = None,
    force: options.Force = False,
    subset: options.Subset = None,
    directory: options.Directory = options.DEFAULT_PROJECT,
    device: options.Device = "auto",
    as_json: options.AsJson = False,
) -> None:
    """Run the loop with a gold list answering. The project's own verdicts are left alone."""
    if plot:
        check_plot_path(plot, force=force)
    project = None
    if is_project(directory) or directory != options.DEFAULT_PROJECT:
        project = termloop.Project(directory, device=device)
    else:
        print_note(f"There is no {directory}, so the documents are the gold corpus's own.")
    first_seed = project.settings.seed if project else 0
    scenario = termloop.Scenario(
        budgets=budget or termloop.Scenario.budgets,
        seeds=list(range(first_seed, first_seed + seeds)),
        strategy=strategy,
        batch=batch,
        wrong=wrong,
        unread=unread,
        audit=audit,
    )
    with show_spinner("Simulating"):
        result = termloop.simulate(termloop.load_gold(gold, subset), project, scenario, learner=learner, device=device)
    print(json.dumps(result.as_dict(), indent=2) if as_json else format_simulation(result))
    if plot:
        plot_simulation(result, plot, force=force)
