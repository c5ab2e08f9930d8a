"""The background process that `Encoding.start_background` starts. Its arguments are the directory and the device."""

import os
import sys

from termloop.project.project import Project

if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    project = Project(sys.argv[1], device=sys.argv[2])
    if project.settings.uses_encoder:
        project.encoding.ensure_encoded(project.snapshot, project.settings, is_background=True)
