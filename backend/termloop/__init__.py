"""Termloop: active-learning terminology extraction on Label Studio.

The names imported here are the Python API. Each is loaded on first use, so `import termloop` is quick.
"""

import sys


class _AllModules:
    def __contains__(self, module_name: str) -> bool:
        return True


# Makes every import below lazy (PEP 810). The `lazy` keyword would be a syntax error on Python 3.12.
__lazy_modules__ = _AllModules()

# GPU machines import `termloop.learning` on Python 3.12, where these imports would not be lazy.
# `name as name` marks a re-export for type checkers.
if sys.version_info >= (3, 15):
    from termloop.corpus.document import Document as Document
    from termloop.corpus.loader import read_documents as read_documents
    from termloop.errors import TermloopError as TermloopError
    from termloop.evaluation.gold import load_gold as load_gold
    from termloop.evaluation.metrics import score_file as score_file
    from termloop.evaluation.metrics import score_terms as score_terms
    from termloop.evaluation.simulation import Scenario as Scenario
    from termloop.evaluation.simulation import simulate as simulate
    from termloop.parallel import on_cluster as on_cluster
    from termloop.project.corrections import look_up as look_up
    from termloop.project.corrections import merge_terms as merge_terms
    from termloop.project.corrections import rename_term as rename_term
    from termloop.project.corrections import send_back as send_back
    from termloop.project.corrections import settle as settle
    from termloop.project.corrections import split_term as split_term
    from termloop.project.corrections import undo as undo
    from termloop.project.model_files import load_model as load_model
    from termloop.project.model_files import save_model as save_model
    from termloop.project.progress import progress as progress
    from termloop.project.project import Project as Project
    from termloop.project.settings import Settings as Settings
    from termloop.project.settings import Shares as Shares
    from termloop.studio.session import serve_studio as serve_studio
    from termloop.studio.session import start_studio as start_studio
    from termloop.termlists.exporter import export_questions as export_questions
    from termloop.termlists.exporter import export_terms as export_terms
    from termloop.termlists.exporter import extract_terms as extract_terms
    from termloop.termlists.importer import import_verdicts as import_verdicts
    from termloop.web.page import write_report as write_report

__all__ = [name for name in dir() if not name.startswith("_") and name != "sys"]
