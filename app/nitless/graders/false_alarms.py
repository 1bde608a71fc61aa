from nitless.graders.fault import Fault


class FalseAlarms:
    def __init__(self, *a):
        pass

    def remove(self, faults):
        return faults
