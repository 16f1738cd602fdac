"""What one run of the command takes."""
from support import PMUKIT, run


def seconds_and_kib(*arguments: object, status: int = 0) -> tuple[float, int]:
    """CPU time and peak memory. GNU time forks it, as a peak starts at the parent's."""
    peak, user, system = run("bash", "-c", 'TIMEFORMAT="%3U %3S"; time command time -f %M "$@"',
                             "-", PMUKIT, *arguments, status=status).stderr.split()[-3:]
    return float(user) + float(system), int(peak)
