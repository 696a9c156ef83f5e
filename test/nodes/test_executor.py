from rcl_interfaces.srv import GetParameters

from usv_dnn_supervisor.nodes.executor import LeanExecutor
from usv_dnn_supervisor.nodes.level_predictor import LevelPredictorNode


def test_parameters_are_still_served(graph):
    graph.executor = LeanExecutor(context=graph.context)
    graph.executor.add_node(graph.node)
    graph.start(LevelPredictorNode, model="paper")
    client = graph.node.create_client(GetParameters, "level_predictor/get_parameters")
    graph.until(client.service_is_ready)
    answer = client.call_async(GetParameters.Request(names=["model"]))
    graph.until(answer.done)
    assert answer.result().values[0].string_value == "paper"
