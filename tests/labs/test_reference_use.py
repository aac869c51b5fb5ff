"""Hidden tests take their expected values from `reference` wherever it has them."""

import sys
from pathlib import Path

import reference
from autograder.operations.calibration.trial import candidate_for, quietly
from autograder.steps.check.examiner import Examiner

LIBRARY = str(Path(reference.__file__).parent)
LAW = "Draws are compared with the textbook law that the arguments name: there is no value."
COPIES = "It picks among what it is given, and the checks count the picks."
WITHOUT_REFERENCE = {
    "lab00 draw_sigma": LAW,
    "lab00 draw_beta": LAW,
    "lab00 simulate_nights": LAW,
    "lab00 implausible_shares": "The library has no shares outside two limits.",
    "lab01 simulate_orders": LAW,
    "lab01 simulated_se": "The library's errors come from draws, not from a share and a count.",
    "lab02 busiest_night": "The library's statistic is NumPy's maximum.",
    "lab02 plot_check": "The figure is compared with the values that were passed in.",
    "lab03 night_parameters": "The library gives these for its own fits, not for given draws.",
    "lab05 waic_summary": "The library's WAIC starts from log likelihoods, not from its two parts.",
    "lab05 bootstrap_differences": COPIES,
    "lab06 design_origins": "Any design that keeps four rules is right.",
    "lab07 mixture_draws": COPIES,
    "lab07 mixture_log_density": "The library mixes distributions, not tables of log densities.",
    "lab08 simulate_left_out": LAW,
    "lab08 weighted_log_density": "The library's scores take no weights from their caller.",
    "lab09 run_chains": "The sweeps are stand-ins, and the checks count their calls.",
    "lab10 draw_weighted": LAW,
    "lab10 ess_share": "The library has the ESS of given draws, not its limit for two normals.",
    "lab10 logit_log_density": "The library has no change of variable.",
    "lab10 credible_interval": "The library has no Beta posterior with a cut-off.",
    "lab10 coverage": "The library has no Beta posterior with a cut-off.",
}


def calls_reference(check, candidate):
    called, before = [], sys.getprofile()

    def watch(frame, event, _):
        if event == "call" and frame.f_code.co_filename.startswith(LIBRARY):
            called.append(True)
            sys.setprofile(before)

    sys.setprofile(watch)
    try:
        # A secret of its own, so that no expected value is remembered from another test.
        Examiner("use of the reference").stage(check, candidate)
    finally:
        sys.setprofile(before)
    return bool(called)


def test_only_the_listed_tasks_do_without_the_reference(bench):
    found = set()
    for lab in map(bench.lab, bench.course.lab_names()):
        for task in lab.tasks:
            candidate = candidate_for(lab, lab.model_answer(task))
            with quietly():
                if not any(calls_reference(check, candidate) for check in task.checks):
                    found.add(f"{lab.name[:5]} {task.function}")
    assert found == WITHOUT_REFERENCE.keys()
