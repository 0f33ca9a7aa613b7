"""The `check` command."""

import argparse

from ..inputs.prepare import prepare
from ..io.classes import read_classes
from ..io.fit_check import check_fit
from .messages import exit_code, respelled
from .options import FITTING, NAME, NUMBER, PREPARING, READING, Table, given, reading

R_FIT: Table = {
    "r_fit": ("the file in which R saved its fit", {"metavar": "FILE", "required": True}),
    "r_part": ("which object, if that file holds several", NAME),
}
R_CALL: Table = {
    **given(FITTING, ["penalty", "expo"]),
    "lambda1": ("sparsity", NUMBER | {"required": True}),
    "lambda2": ("similarity of the classes", NUMBER | {"required": True}),
    **given(FITTING, ["weights", "penalize_diagonal", "maxiter", "tol", "solver"]),
}
CHECK_OPTIONS = {"R's fit": R_FIT, "R's call": R_CALL, "reading": READING, "preparing": PREPARING}

SHOWN_EDGES = 10


def check_command(arguments: argparse.Namespace) -> int:
    """Compare a fit saved from R with ours, and measure how far each is from the optimum."""
    options = vars(arguments)
    Y = read_classes(*arguments.files, **reading(options))
    print(respelled("\n".join([f"Read the classes {', '.join(Y)}, in this order", *Y.notes])))
    if steps := given(options, PREPARING):
        Y = prepare(Y, **steps)
    check = check_fit(Y, **given(options, R_FIT | R_CALL))
    print(respelled(repr(check)))
    if len(check.disputed):
        print("The largest partial correlations that only one of the fits has:")
        print(check.disputed.head(SHOWN_EDGES).to_string(index=False, float_format="{:.2g}".format))
    return exit_code([check.fit])
