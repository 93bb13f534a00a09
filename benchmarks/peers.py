"""The scripts that a user would write without Explainer, for the files of `inputs.folder_with`."""

from measuring import script


def _with_model(code, name="model.pkl"):
    return script(f"import pickle\nmodel = pickle.load(open({name!r}, 'rb'))\n{code}")


def graphviz(suffix):
    return _with_model(f"""
import graphviz
from sklearn.tree import export_graphviz
dot = export_graphviz(model, feature_names=model.feature_names_in_, filled=True)
source = graphviz.Source(dot)
source.save("peer.dot") if "{suffix}" == "dot" else source.render(outfile="peer.{suffix}")
""")


def dtreeviz(name):
    code = """
import dtreeviz, pandas as pd
table = pd.read_csv("table.csv")
codes, classes = pd.factorize(table.pop("outcome"), sort=True)
names = dict(feature_names=list(table), target_name="outcome", class_names=list(map(str, classes)))
dtreeviz.model(model, table, codes, **names).view().save("peer.svg")
"""
    return _with_model(code, name)


def scoring(suffix):
    """It adds columns like ours, so that both write about the same bytes."""
    return _with_model(f"""
import pandas as pd
table, added = pd.read_csv("table.csv"), pd.read_csv("added.csv")
leaves = model.apply(table[model.feature_names_in_])
for name in added:
    table[name] = added[name].to_numpy()[leaves % len(added)]
write = table.to_csv if "{suffix}" == "csv" else table.to_excel
write("peer.{suffix}", index=False)
""")


export_text = _with_model("""
from sklearn.tree import export_text
print(export_text(model, feature_names=model.feature_names_in_, max_depth=model.get_depth()))
""")

decision_path = _with_model("""
import pandas as pd
row = pd.read_csv("table.csv").head(1)[model.feature_names_in_]
print(model.predict(row), model.decision_path(row).indices)
""")

fit = script("""
import pickle, pandas as pd
from sklearn.tree import DecisionTreeClassifier
table = pd.read_csv("table.csv")
outcome = table.pop("outcome")
pickle.dump(DecisionTreeClassifier(max_leaf_nodes=12).fit(table, outcome), open("peer.pkl", "wb"))
""")

read_csv = script("import pandas; pandas.read_csv('table.csv')")
import_click = script("import click")
