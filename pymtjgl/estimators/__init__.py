"""The estimators other than the joint graphical lasso itself."""
