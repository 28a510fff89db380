"""The one description of each graph, for `ros2 launch` and for `promptdt up`."""

import json
import uuid
from collections.abc import Collection, Mapping
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, Field

from promptdt_ros.errors import SettingsError
from promptdt_ros.policy.model import Model
from promptdt_ros.robot.loading import find_profile, load_profile
from promptdt_ros.robot.profile import Profile
from promptdt_ros.settings import Settings, suggest

Namespace = Annotated[
    str,
    Field(pattern=r"^/?[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*/?$"),
    AfterValidator(lambda name: "/" + name.strip("/")),
]


class Arguments(Settings):
    namespace: Annotated[Namespace, Field(description="Namespace of every node")] = "/promptdt"
    profile: Annotated[str, Field(description="Robot profile: a YAML file or a shipped name")] = ""
    model: Annotated[str, Field(description="A model folder, a shipped name, or none")] = "none"
    speed_scale: Annotated[
        float, Field(ge=0, le=1, description="Scales every motion; 0 takes the profile's")
    ] = 0.0
    use_sim_time: Annotated[bool, Field(description="Follow /clock")] = False
    console: Annotated[bool, Field(description="Serve the browser console")] = True
    console_port: Annotated[int, Field(ge=0, le=65535, description="0 takes any free port")] = 0
    console_host: Annotated[
        IPv4Address, Field(description="Where the console listens; any other address needs a token")
    ] = IPv4Address("127.0.0.1")


class SimArguments(Arguments):
    task: Annotated[str, Field(description="The goal to reward, such as 417; none if empty")] = ""
    lockstep: Annotated[bool, Field(description="Step as fast as the nodes answer")] = False
    viewer: Annotated[bool, Field(description="Open MuJoCo's viewer")] = False
    seed: Annotated[int, Field(ge=0, le=2**31 - 1, description="Seed of the start poses")] = 0
    network: Annotated[bool, Field(description="Let other machines discover the graph")] = False


class CollectArguments(SimArguments):
    out: Annotated[str, Field(description="Folder for bags; the user's data folder if empty")] = ""
    episodes: Annotated[
        int, Field(ge=0, le=10**6, description="How many the scripted expert records, unattended")
    ] = 0


# A graph's kind of arguments, and its own defaults.
GRAPHS: dict[str, tuple[type[Arguments], dict[str, str]]] = {
    "jaco_dial": (SimArguments, {"profile": "jaco_sim", "model": "jaco_dial"}),
    "sawyer_reach": (SimArguments, {"profile": "sawyer_sim", "model": "sawyer_reach"}),
    "sawyer_pick_place": (
        SimArguments,
        {"profile": "sawyer_pick_sim", "model": "sawyer_pick_place"},
    ),
    "waypoints": (SimArguments, {"profile": "gen3_2f85_sim", "model": "gen3_waypoints"}),
    "jaco_dial_memory": (SimArguments, {"profile": "jaco_memory_sim", "model": "jaco_dial_memory"}),
    "gen3_stack": (SimArguments, {"profile": "gen3_stack_sim", "model": "gen3_stack"}),
    "hardware": (Arguments, {}),
    "collect": (CollectArguments, {"profile": "jaco_sim"}),
}
LOCAL_ONLY = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}


class NodeSpec(NamedTuple):
    name: str  # of the node, its executable and its module
    parameters: dict[str, Any]
    essential: bool = False  # the graph ends when this node does
    finishes: bool = False  # and its clean exit is then no fault

    @property
    def ros_arguments(self) -> list[str]:
        """JSON is YAML with every string quoted, so `007` stays text."""
        pairs = (
            f"{name}:={json.dumps(value, ensure_ascii=False)}"
            for name, value in self.parameters.items()
        )
        return [word for pair in pairs for word in ("-p", pair)]


class Graph(NamedTuple):
    namespace: str
    nodes: list[NodeSpec]
    environment: dict[str, str]


def describe(name: str, given: Mapping[str, Any]) -> Graph:
    """Checks all that can be checked before a process starts."""
    if name not in GRAPHS:
        raise SettingsError(f"unknown graph '{name}'; {suggest(name, GRAPHS)}")
    kind, defaults = GRAPHS[name]
    args = kind.parse({**defaults, **given}, name)
    if not args.profile:
        raise SettingsError(f"{name} needs profile:=FILE, or a shipped name such as gen3")
    profile = load_profile(args.profile)
    simulated = isinstance(args, SimArguments)
    if isinstance(args, CollectArguments) and not profile.simulation:
        simulated = False
        for only in filter(vars(args).get, ("task", "lockstep", "viewer", "episodes")):
            raise SettingsError(f"{only} is for a simulation, and '{profile.name}' is a real arm")
    if simulated != bool(profile.simulation):
        graph = "hardware" if simulated else "jaco_dial or another simulation"
        raise SettingsError(f"profile '{profile.name}' cannot run in {name}; it belongs in {graph}")
    if (
        getattr(args, "episodes", 0)
        and profile.simulation
        and profile.simulation.env == "waypoints"
    ):
        raise SettingsError(
            "no scripted expert records waypoints: use promptdt collect, without --bags"
        )
    model = "" if args.model in ("", "none") else _checked_model(args.model, profile)

    shared: dict[str, Any] = {
        "profile": str(find_profile(args.profile)),
        "use_sim_time": args.use_sim_time,
    }
    nodes, environment, task = [], {}, ""
    if isinstance(args, SimArguments) and simulated:
        shared["lockstep"], task = args.lockstep, args.task
        world = {"task": task, "seed": args.seed, "viewer": args.viewer}
        nodes.append(NodeSpec("mujoco_bridge", shared | world, essential=True))
        # A sourced ROS 2 sets the discovery range to SUBNET, so the variable is no sign of intent.
        environment = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"} if args.network else LOCAL_ONLY
    if profile.kinematics:  # without them nothing can be guarded, but demos can be hand-guided
        nodes.append(NodeSpec("guard", shared | {"speed_scale": args.speed_scale}, essential=True))
    if isinstance(args, CollectArguments):
        out = args.out and str(Path(args.out).expanduser().absolute())
        nodes.append(NodeSpec("recorder", shared | {"out": out}, essential=bool(args.episodes)))
        if args.episodes:  # the expert is the bridge too, and nobody is there to teach or watch
            told = nodes[0].parameters | {"episodes": args.episodes}
            nodes[0] = NodeSpec("expert", told, essential=True, finishes=True)
            return Graph(args.namespace, nodes, environment)
    nodes.append(NodeSpec("prompt_manager", shared | {"model": model}))
    nodes.append(NodeSpec("policy", shared | {"model": model, "wait_for_reward": bool(task)}))
    if args.console:
        listen = {"host": str(args.console_host), "port": args.console_port}
        nodes.append(NodeSpec("console", shared | listen | {"model": model, "task": task}))
    return Graph(args.namespace, nodes, environment)


def describe_private(name: str, given: Mapping[str, Any], without: Collection[str] = ()) -> Graph:
    """By default in a new namespace and with no console. It lacks the nodes in `without`."""
    graph = describe(name, {"namespace": private_namespace(), "console": False, **given})
    return graph._replace(nodes=[node for node in graph.nodes if node.name not in without])


def private_namespace() -> str:
    return f"/promptdt_{uuid.uuid4().hex[:8]}"


def _checked_model(name: str, profile: Profile) -> str:
    model = Model(name)
    if not (profile.kinematics and profile.kinematics.topic):  # else the policy node checks it
        model.check(profile)
    return str(model.folder)
