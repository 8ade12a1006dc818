"""Making the lab: the notebooks, the archives, the slides and a simulated class."""
