"""`--help` with the options under headings, so that the few that matter come first."""

import click

MAIN = ("data", "test", "target")
GROUPS = {
    "Deciding": ("threshold", "by", "compare"),
    "Words and look": ("config", "title", "lang", "focus", "class_names", "theme", "template"),
    "Email": ("to", "subject"),
    "Databases": ("db", "sample"),
    "Reading the inputs": ("sheet", "preprocess", "feature_names", "trust"),
    "Growing a tree": ("max_depth", "max_leaves", "min_leaf", "criterion", "multiway", "ignore"),
}


class GroupedHelp(click.Command):
    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        options = (each for each in self.get_params(context) if isinstance(each, click.Option))
        pairs = ((each.name, each.get_help_record(context)) for each in options)
        records = {name: record for name, record in pairs if name and record}
        placed = {name for names in GROUPS.values() for name in names}
        own = [name for name in records if name not in placed and name not in MAIN]
        for heading, names in {"Options": (*MAIN, *own), **GROUPS}.items():
            if listed := [records[name] for name in names if name in records]:
                with formatter.section(heading):
                    formatter.write_dl(listed)
