"""How the shell spells the parts of a `Message`. Plain text is never touched."""

import shlex
from typing import Any

from pbsc._advice import Argument, Learner, Part, Phrase, message_of

RENAMED = {"cv": "folds", "n_jobs": "jobs", "random_state": "seed", "client": "scheduler"}
FLAGS: set[str] = set()  # of all commands, by their arguments' names; the app fills it


def in_shell_words(problem: BaseException | str) -> str:
    """Word an error, a warning or a note. An argument without a flag goes with --set."""
    return "".join(_spelled(part) for part in message_of(problem).parts)


def _spelled(part: Part) -> str:
    match part:
        case Argument(name, value) if RENAMED.get(name, name) in FLAGS:
            return as_flag(RENAMED.get(name, name), value)
        case Argument(name, value):
            return f"--set {name}" if value is ... else f"--set {shlex.quote(f'{name}={value}')}"
        case Learner(name):
            return _method_name(name)
        case Phrase(shell=words):
            return words
    return str(part)


def as_flag(name: str, value: Any = ...) -> str:
    """Spell a flag so that it can be pasted.

    >>> as_flag("header", False), as_flag("text_column", "first name"), as_flag("power", [1, 2])
    ('--no-header', "--text-column 'first name'", '--power 1,2')
    """
    flag = name.replace("_", "-")
    if value is ... or isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    if isinstance(value, list | tuple):
        value = ",".join(map(str, value))
    return f"--{flag} {shlex.quote('tab' if value == chr(9) else str(value))}"


def _method_name(learner: str) -> str:
    from pbsc.evaluation import CLASSIFIERS, REGRESSORS

    recipes = *CLASSIFIERS.items(), *REGRESSORS.items()
    return next((name for name, (place, _) in recipes if place.endswith(f":{learner}")), learner)
