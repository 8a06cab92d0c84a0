"""What a PDF says of itself in XMP."""

import pymupdf
import pytest

from tests.helpers import PROSE, parse_here

PACKET = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xap="http://ns.adobe.com/xap/1.0/"
    xmlns:mm="http://ns.adobe.com/xap/1.0/mm/" xap:CreateDate="2031-05-04T09:30:00.25+02:00">
  <mm:Pantry><rdf:Bag><rdf:li><rdf:Description dc:creator="Photo desk"/></rdf:li></rdf:Bag></mm:Pantry>
  <dc:title><rdf:Alt>
    <rdf:li xml:lang="de">Fähren</rdf:li><rdf:li xml:lang="x-default">Ferries &amp; quays</rdf:li>
  </rdf:Alt></dc:title>
  <dc:creator><rdf:Seq><rdf:li>North office</rdf:li><rdf:li>Büro Süd</rdf:li></rdf:Seq></dc:creator>
  <dc:language><rdf:Bag><rdf:li>en-GB</rdf:li></rdf:Bag></dc:language>
</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>\0"""


def metadata_of(tmp_path, packet, **info):
    with pymupdf.open() as document:
        document.new_page().insert_text((72, 100), PROSE[:80])
        document.set_metadata(info)
        document.set_xml_metadata("replaced below")
        document.update_stream(document.xref_xml_metadata(), packet)
        document.save(tmp_path / "a.pdf")
    return parse_here(tmp_path / "a.pdf").metadata


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_metadata_that_stands_only_in_xmp_is_read(encoding, tmp_path):
    assert metadata_of(tmp_path, PACKET.encode(encoding)).model_dump() == {
        "title": "Ferries & quays",
        "authors": ["North office", "Büro Süd"],
        "created": "2031-05-04T09:30:00+02:00",
        "language": "en-GB",
    }


def test_the_info_dictionary_comes_before_xmp(tmp_path):
    metadata = metadata_of(tmp_path, PACKET.encode(), title="The harbour year")
    assert (metadata.title, metadata.authors) == ("The harbour year", ["North office", "Büro Süd"])


@pytest.mark.parametrize("packet", [b"", b"\xff\x00 no XML", PACKET[:200].encode()])
def test_damaged_xmp_is_ignored(packet, tmp_path):
    assert metadata_of(tmp_path, packet).authors == []


def test_xmp_brings_in_no_other_file(tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    declaration = f'<!DOCTYPE x [<!ENTITY other SYSTEM "{other.as_uri()}">]><x:xmpmeta'
    packet = PACKET.replace("<x:xmpmeta", declaration).replace("North office", "&other;")
    assert metadata_of(tmp_path, packet.encode()).authors == ["Büro Süd"]
