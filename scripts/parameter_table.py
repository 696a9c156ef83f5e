"""Prints the table of parameters in docs/ros.md. A test holds the page to it."""

from usv_dnn_supervisor.runtime.parameters import SPECS

print("| parameter | default | takes | meaning |\n|---|---|---|---|")
for spec in SPECS.values():
    default = f"`{spec.shown}`" if spec.shown else ""
    meaning = spec.description.replace("*", r"\*")
    print(f"| `{spec.name}` | {default} | {spec.allowed or 'text'} | {meaning} |")
