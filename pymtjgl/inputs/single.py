"""The check for methods that need every feature to vary."""

from .classes import varying_classes as varying_classes
