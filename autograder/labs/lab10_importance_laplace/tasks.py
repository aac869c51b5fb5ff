"""Lab 10's tasks. Their checks are in one file for each part of the lab."""

from autograder.rule import Task

draw = Task("draw_weighted", "Draw and weigh")
summary = Task("importance_summary", "The estimate and its diagnostics")
share = Task("ess_share", "The share of draws that count")
# A search on a fine grid calls the supplied density a hundred thousand times or more.
laplace = Task("laplace", "The Laplace approximation", time_factor=3)
logit = Task("logit_log_density", "Move to the log odds")
distance = Task("total_variation", "The total-variation distance")
interval = Task("credible_interval", "The credible interval")
# A frozen scipy.stats distribution for every experiment takes over a millisecond.
coverage = Task("coverage", "Simulate the coverage", time_factor=3)
