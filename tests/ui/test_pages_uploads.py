"""A file that is chosen just as a page runs again."""

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from tests.processes import PATIENCE


def test_the_browser_is_always_told_where_to_send_a_file(product):
    """The test speaks for the browser, which cannot be made to send its two messages so close together."""
    address, rerun, answered = f"ws{product.url.removeprefix('http')}/_stcore/stream", BackMsg(), []
    rerun.rerun_script.page_name = "glossaries"
    with connect(address, subprotocols=["streamlit"], origin=product.url, proxy=None) as stream:

        def read_until(awaited):
            while (
                kind := (said := ForwardMsg.FromString(stream.recv(PATIENCE))).WhichOneof("type")
            ) != awaited:
                if kind == "file_urls_response":
                    answered.append(said.file_urls_response.response_id)

        stream.send(rerun.SerializeToString())
        read_until("script_finished")
        for number in "0123456789":
            stream.send(
                BackMsg(file_urls_request={"request_id": number, "file_names": ["a"]}).SerializeToString()
            )
            stream.send(rerun.SerializeToString())
            read_until("script_finished")
    assert "".join(answered) == "0123456789"
