"""Times beside R's JGL and other peers, each with its error."""
