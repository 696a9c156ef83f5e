"""The networks of a model, loaded once for all the nodes of a process."""

from functools import cache

from usv_dnn_supervisor.supervisor.decision import Supervisor

load_model = cache(Supervisor)
