"""A report's pages, which own up to a sample wherever the appendix is not enough."""

from explainer.documents.pages import Pages
from explainer.words.blocks import Section
from explainer.words.sampling import SamplingPart


class SampledPages(Pages):
    def sections(self, *choices: bool, **named: bool) -> tuple[Section, ...]:
        sampling = SamplingPart.of_report(self.findings, self.discreet)
        return sampling.added_to(super().sections(*choices, **named))
