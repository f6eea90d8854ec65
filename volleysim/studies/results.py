"""Every kind of result that a study saves, for `load_result`."""

from volleysim.core.study import Study

__all__ = ["Study"]
