"""A file a command: its flags, its help, and the steps that it takes."""

from pbsc.cli._commands._datasets import datasets
from pbsc.cli._commands._evaluate import evaluate, reproduce
from pbsc.cli._commands._fit import fit
from pbsc.cli._commands._inspect import inspect
from pbsc.cli._commands._predict import predict
from pbsc.cli._commands._similarity import similarity
