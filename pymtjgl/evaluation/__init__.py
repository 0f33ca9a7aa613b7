"""Simulators, measures of recovery, and the thesis's study."""
