"""The demo's memory and document."""

from backend import demo
from backend.server.replies import WirePair
from backend.server.routing import Call, Routes
from backend.server.wire import WireSegment

routes = Routes()


class Demo(WirePair):
    memory: str
    segments: list[WireSegment]


class LoadedDemo(Demo):
    document: int


@routes.add("GET", "/demo")
def demo_document(call: Call) -> Demo:
    """Get the demo document."""
    pair = demo.PAIR
    return Demo(
        memory=demo.MEMORY, source_language=pair.source, target_language=pair.target, segments=demo.document()
    )


@routes.add("POST", "/demo")
def load_demo(call: Call) -> LoadedDemo:
    """Load the demo memory, and store the demo document unless it is there already."""
    call.access.require("write", [demo.MEMORY])
    demo.load_memory(call.store)
    return LoadedDemo(**dict(demo_document(call)), document=demo.store_document(call.store).id)
