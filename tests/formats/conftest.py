import io
import zipfile

import pytest

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


@pytest.fixture
def put(tmp_path):
    """Write text or bytes under the test's folder, and give the path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def zipped():
    def pack(members):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()

    return pack


@pytest.fixture(scope="session")
def word(zipped):
    """The bytes of a .docx with this XML in its body."""

    def pack(body, others=None):
        main = f"<w:document {WORD}><w:body>{body}</w:body></w:document>"
        return zipped({"word/document.xml": main, **(others or {})})

    return pack
