"""What Sun and Gao (2021) report."""

from typing import NamedTuple

Widths = tuple[int, ...]


class Accuracies(NamedTuple):
    """A row of Table 3 or 4, in per cent."""

    validation_plain: float
    validation_pretrained: float
    test_plain: float
    test_pretrained: float


# The paper gives only the depths. The widths are ours: its eight, with the middle cut or repeated.
TABLE_3 = {
    (6, 6, 8, 6, 5): Accuracies(80.1, 84.8, 72.3, 77.8),
    (6, 6, 7, 8, 7, 6, 5): Accuracies(81.4, 85.1, 73.5, 75.2),
    (6, 6, 7, 7, 8, 7, 6, 5): Accuracies(88.2, 91.3, 84.9, 88.9),
    (6, 6, 7, 7, 8, 7, 7, 6, 5): Accuracies(78.2, 82.5, 73.5, 75.9),
    (6, 6, 7, 7, 8, 8, 8, 7, 7, 6, 5): Accuracies(76.7, 80.8, 67.4, 70.1),
    (6, 6, 7, 7, 8, 8, 8, 8, 7, 7, 6, 5): Accuracies(52.1, 55.7, 40.8, 42.2),
}
# The 9.7 is as printed. The first shape is printed again in a last row, with 82.9 and 82.6.
TABLE_4 = {
    (6, 6, 6, 6, 6, 6, 6, 5): Accuracies(82.8, 83.2, 81.0, 84.5),
    (6, 7, 7, 7, 7, 7, 7, 5): Accuracies(82.8, 87.3, 76.2, 80.3),
    (6, 6, 7, 7, 8, 7, 6, 5): Accuracies(88.2, 91.3, 84.9, 88.9),
    (6, 8, 8, 8, 8, 8, 8, 5): Accuracies(63.9, 66.2, 61.9, 71.8),
    (6, 10, 10, 10, 10, 10, 10, 5): Accuracies(9.7, 71.4, 66.7, 70.2),
}
# Without the networks, and with them.
TABLE_6 = {
    "mean_error_m": (2.16, 1.75),
    "variance_m2": (16.43, 12.70),
    "iae_m_s": (825.0, 685.0),
    "itae_m_s2": (54_990.0, 46_910.0),
}
TABLE_7 = {"mean_level": (2.8, 1.8), "level_variance": (1.36, 1.36)}
RECONSTRUCTION_ERRORS = {"DNN-1": 0.09, "DNN-2": 0.03}
