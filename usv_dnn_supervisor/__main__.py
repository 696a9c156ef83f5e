"""`python -m usv_dnn_supervisor` is `usv-supervisor`."""

from usv_dnn_supervisor.cli import main

main(prog_name="usv-supervisor")
