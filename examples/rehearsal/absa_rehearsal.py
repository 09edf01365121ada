import numpy as np

from absakit import Component, CurriculumOptions, hookimpl


class Options(CurriculumOptions):
    share: float = 0.3


def stages(course, options):
    """One pass, but each bucket brings along the earlier opinions that the model knows worst."""
    first, *later = course.buckets()
    yield first
    seen = first
    for bucket in later:
        worst = seen[np.argsort(-course.losses()[seen], kind="stable")]
        yield np.concatenate([bucket, worst[: round(options.share * len(seen))]])
        seen = np.concatenate([seen, bucket])


@hookimpl
def absa_curricula():
    return [Component("rehearsal", "One pass, rehearsing what was forgotten", Options, stages)]
