"""The names of the protocols, and what each one means."""

from enum import StrEnum


class Protocol(StrEnum):
    END_TO_END = "end-to-end"
    WORD_SPOTTING = "word-spotting"
    DETECTION = "detection"
    DETEVAL = "deteval"

    @property
    def reads(self) -> bool:
        """Whether the text is compared."""
        return self in (Protocol.END_TO_END, Protocol.WORD_SPOTTING)

    @property
    def rule(self) -> str:
        return {
            Protocol.END_TO_END: "IoU > 0.5 and the same text, case aside; every readable word",
            Protocol.WORD_SPOTTING: "IoU > 0.5 and the same text; only words of 3 or more letters",
            Protocol.DETECTION: "IoU > 0.5; the text is not compared",
            Protocol.DETEVAL: "area recall 0.7 and precision 0.6; splits and merges count 0.8",
        }[self]
