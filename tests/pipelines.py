"""Seeded scikit-learn pipelines, fitted on generated rows, and raw rows to probe them with.

    case = generate(seed)                  # or generate(seed, kind="regressor" / "logistic" / ...)
    case.model, case.rows, case.outcome    # the fitted outermost object and what it learned from
    probes = case.probes(cuts)             # cuts: {column name: numbers to try on and beside}
    case.model.predict(probes)             # every probe is a row that the model accepts

It runs on any scikit-learn from 0.20 and any Python from 3.7, so it also writes the fixtures.
"""

import importlib
import inspect
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
import sklearn
from sklearn import calibration, ensemble, linear_model, model_selection
from sklearn import feature_selection as fs
from sklearn import preprocessing as pp
from sklearn import tree as trees
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline

VERSION = tuple(int(part) for part in sklearn.__version__.split(".")[:2])
_PASS = "passthrough" if VERSION >= (0, 21) else None
NUMBERS = ["age", "income", "calls", "balance"]
CATEGORIES = ["plan", "region", "tier"]
UNSEEN = {"plan": "never seen", "region": "never seen", "tier": 99}
ENSEMBLES = [
    "forest",
    "bagging",
    "gradient",
    "histogram",
    "adaboost",
    "xgboost",
    "lightgbm",
    "calibrated",
]


@dataclass
class Case:
    model: object
    rows: pd.DataFrame
    outcome: pd.Series
    seed: int

    def probes(self, cuts=None, steps=1, on=True):
        """Training rows; then some with a blank, an unseen category, or a number at a cut.

        Each cut is tried `steps` floats to either side and, with `on`, as it is.
        """
        random = np.random.RandomState(self.seed)
        changes = {name: [np.nan] for name in NUMBERS + CATEGORIES}
        for name, value in UNSEEN.items():
            changes[name].append(value)
        parts = [self.rows]
        for name, values in changes.items():
            parts += [self._accepted(self._with(name, [value] * 12, random)) for value in values]
        for name, numbers in (cuts or {}).items():
            numbers = np.array(list(numbers), dtype=float)
            numbers = numbers[numbers > self.rows[name].min()]  # where every step is defined
            gaps = np.spacing(np.abs(numbers) if on else np.maximum(np.abs(numbers), 1.0))
            near = [numbers + shift * gaps for shift in [-steps, steps] + [0] * on]
            parts.append(self._accepted(self._with(name, np.repeat(near, 8), random)))
        return pd.concat([part for part in parts if len(part)], ignore_index=True)

    def accepts(self, name, value):
        return len(self._accepted(self._with(name, [value], np.random.RandomState(0)))) == 1

    def _with(self, name, values, random):
        rows = self.rows.iloc[random.randint(len(self.rows), size=len(values))].copy()
        rows[name] = pd.Series(values, rows.index, object if name in ("plan", "region") else float)
        return rows

    def _accepted(self, rows):
        try:
            return rows[pd.notna(predict(self.model, rows))]
        except ValueError:
            return rows.iloc[:0]


def predict(model, rows, method="predict"):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about unseen categories and all-blank columns
        return getattr(model, method)(rows)


def cuts_of(*members):
    """The edges of some of our trees, as `Case.probes` takes them."""
    cuts = {}
    for condition in (c for tree in members for c in tree.conditions[1:]):
        column = members[0].schema.columns[condition.column]
        if column.kind == "number":
            cuts.setdefault(column.name, set()).update(filter(np.isfinite, condition.edges))
    return {name: sorted(edges) for name, edges in cuts.items()}


def generate(seed, kind="classifier"):
    """`kind` is classifier, regressor, logistic, linear or one of ENSEMBLES."""
    random = np.random.RandomState(seed)
    while True:  # some draws do not go together, such as blanks and a step that refuses them
        rows, signal = _table(random)
        regression = kind in ("regressor", "linear") or (kind in ENSEMBLES[:-1] and seed % 2)
        outcome = np.exp(signal / 3).round(2) if regression else _classes(signal, random)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                model = _model(random, kind, regression, outcome).fit(rows, outcome)
                model.predict(rows)
        except (ValueError, TypeError):
            continue
        return Case(model, rows, outcome, seed)


def _pick(random, *options):
    return options[random.randint(len(options))]


def _make(kind, **options):
    """Leaves out the options that this version of scikit-learn lacks."""
    known = inspect.signature(kind).parameters
    return kind(**{name: value for name, value in options.items() if name in known})


def _chain(steps):
    return Pipeline([(f"step{i}", step) for i, step in enumerate(steps or [_PASS])])


def _table(random, count=160):
    def labels(*names, **options):
        return pd.Series(random.choice(names, count, **options), dtype=object)

    rows = pd.DataFrame(
        {
            "plan": labels("basic", "plus", "pro"),
            "age": random.randint(18, 80, count).astype(float),
            "income": random.lognormal(10.5, 0.6, count).round(2),
            "region": labels("n", "e", "s", "w", "x", p=[0.35, 0.3, 0.27, 0.05, 0.03]),
            "calls": random.poisson(2, count).astype(float),
            "tier": random.choice([1, 2, 5], count),
            "balance": random.normal(0, 3, count).round(1),
        }
    )
    signal = (rows.age - 50) / 15 + np.log(rows.income / 36000) + rows.calls / 2 - rows.balance / 3
    signal += 2.0 * (rows.plan == "pro") - 2.0 * rows.region.isin(["e", "w"]) + (rows.tier == 2)
    for name in ("income", "balance", "region"):
        if random.rand() < 0.35:
            blank = random.rand(count) < 0.15
            rows.loc[blank, name] = np.nan
            signal += 2.5 * blank
    return rows, signal + random.normal(0, 0.5, count)


def _classes(signal, random):
    labels = _pick(random, ["stay", "churn"], [0, 1], [False, True], [1, 2], ["lo", "mid", "hi"])
    codes = pd.qcut(signal, len(labels), labels=False)
    return pd.Series(np.array(labels)[codes], name="outcome")


def _scaler(random):
    return _pick(
        random,
        pp.StandardScaler(),
        pp.StandardScaler(with_mean=False),
        _make(pp.MinMaxScaler, feature_range=(-1, 3), clip=bool(random.randint(2))),
        pp.MaxAbsScaler(),
        pp.RobustScaler(),
    )


def _number_steps(random, names):
    imputer = _make(
        SimpleImputer,
        strategy=_pick(random, "mean", "median", "constant"),
        add_indicator=random.rand() < 0.3,
    )
    curves = [
        pp.PowerTransformer(),
        pp.QuantileTransformer(n_quantiles=20),
        pp.QuantileTransformer(n_quantiles=30, output_distribution="normal"),
        pp.KBinsDiscretizer(4, encode=_pick(random, "ordinal", "onehot", "onehot-dense")),
        pp.KBinsDiscretizer(5, encode="ordinal", strategy="uniform"),
        pp.Binarizer(threshold=2.0),
        pp.FunctionTransformer(_pick(random, np.cbrt, np.negative, np.square, np.arcsinh)),
        SimpleImputer(missing_values=2.0, strategy="mean"),
        FeatureUnion([("scaled", _scaler(random)), ("blank", MissingIndicator(features="all"))]),
    ]
    if "balance" not in names:
        curves += [pp.FunctionTransformer(np.log1p), pp.FunctionTransformer(np.sqrt)]
        curves += [pp.PowerTransformer("box-cox")]
    steps = [imputer, _pick(random, *curves), _scaler(random)]
    return [step for step in steps if random.rand() < 0.65]


def target_encoder():
    """Seeded without a draw from `random`, which would change every later choice."""
    if VERSION >= (1, 9):
        return pp.TargetEncoder(cv=model_selection.KFold(5, shuffle=True, random_state=0))
    return pp.TargetEncoder(random_state=0)


def _category_steps(random):
    rare = _pick(random, None, 12)
    policies = ["error", "ignore"] + ["infrequent_if_exist"] * (VERSION >= (1, 1))
    dense = random.rand() < 0.5
    one_hot = _make(
        pp.OneHotEncoder,
        handle_unknown=_pick(random, *policies),
        drop=_pick(random, None, None, "first", "if_binary"),
        min_frequency=rare,
        **{"sparse_output" if VERSION >= (1, 2) else "sparse": not dense},
    )
    lenient = {"handle_unknown": "use_encoded_value", "unknown_value": _pick(random, -1, np.nan)}
    ordinal = _make(pp.OrdinalEncoder, min_frequency=rare, **_pick(random, {}, lenient))
    encoders = [one_hot, one_hot, ordinal] + ([target_encoder()] if VERSION >= (1, 3) else [])
    imputer = _make(
        SimpleImputer,
        strategy=_pick(random, "most_frequent", "constant"),
        add_indicator=random.rand() < 0.2,
    )
    steps = [imputer] * (random.rand() < 0.5) + [_pick(random, *encoders)]
    return steps + [pp.StandardScaler(with_mean=False)] * (random.rand() < 0.25)


def _preprocessing(random, regression):
    numbers = [str(name) for name in random.permutation(NUMBERS)]
    first, second = numbers[:2], numbers[2 : 3 + random.randint(2)]
    parts = [
        ("first", _chain(_number_steps(random, first)), first),
        ("text", _chain(_category_steps(random)), _pick(random, ["region", "plan"], [0, 3])),
        ("second", _chain(_number_steps(random, second)), pd.Index(second)),
        ("tier", _chain(_category_steps(random)), ["tier"]),
    ]
    columns = ColumnTransformer(
        [parts[i] for i in random.permutation(4)],
        remainder=_pick(random, "drop", "passthrough"),
        sparse_threshold=_pick(random, 0.0, 0.3, 1.0),
        transformer_weights=_pick(random, None, None, {"first": -0.3}),
    )
    score = fs.f_regression if regression else fs.f_classif
    ranker = (trees.DecisionTreeRegressor if regression else trees.DecisionTreeClassifier)(
        max_depth=4, random_state=0
    )
    later = [
        pp.MaxAbsScaler(),
        pp.StandardScaler(with_mean=False),
        fs.SelectKBest(score, k=5),
        fs.SelectPercentile(score, percentile=60),
        fs.SelectFdr(score),
        fs.VarianceThreshold(0.1),
        fs.SelectFromModel(ranker),
        fs.RFE(ranker, n_features_to_select=5, step=3),
    ]
    return [columns] + [_pick(random, *later)] * (random.rand() < 0.4)


def _estimator(random, kind, regression):
    options = {"max_depth": random.randint(3, 7), "random_state": 0}
    if kind == "linear":
        return _pick(random, linear_model.Ridge(), linear_model.ElasticNet(0.05))
    if kind == "logistic":
        return _make(
            linear_model.LogisticRegression,
            solver=_pick(random, "lbfgs", "liblinear"),
            multi_class=_pick(random, "auto", "auto", "ovr", "multinomial"),
            random_state=0,
        )
    if kind == "forest":
        return (ExtraTreesRegressor if regression else RandomForestClassifier)(6, **options)
    if kind in ENSEMBLES:
        return _ensemble(random, kind, regression)
    if regression:
        median = "absolute_error" if VERSION >= (1, 0) else "mae"
        options.update(_pick(random, {}, {}, {"criterion": median}, {"ccp_alpha": 0.001}))
        return _pick(random, *[trees.DecisionTreeRegressor] * 3, trees.ExtraTreeRegressor)(
            **options
        )
    options.update(_pick(random, {}, {"class_weight": "balanced"}, {"max_leaf_nodes": 12}))
    return _pick(random, *[trees.DecisionTreeClassifier] * 3, trees.ExtraTreeClassifier)(**options)


def _ensemble(random, kind, regression):
    ending = "Regressor" if regression else "Classifier"
    tree = getattr(trees, f"DecisionTree{ending}")(max_depth=3)
    options = {"n_estimators": 5, "random_state": 0}
    if kind == "calibrated":
        kinds = ["forest", "gradient", "logistic", "classifier", "xgboost", "lightgbm", "adaboost"]
        methods = ["sigmoid", "isotonic"] + ["temperature"] * (VERSION >= (1, 8))
        inner = _estimator(random, _pick(random, *kinds), False)
        return calibration.CalibratedClassifierCV(inner, method=_pick(random, *methods), cv=2)
    if kind == "bagging":
        return getattr(ensemble, f"Bagging{ending}")(tree, max_features=0.7, **options)
    if kind == "adaboost":
        options.update(_pick(random, {}, {"algorithm": "SAMME"}))
        known = inspect.signature(getattr(ensemble, f"AdaBoost{ending}")).parameters
        options["estimator" if "estimator" in known else "base_estimator"] = tree
        return _make(getattr(ensemble, f"AdaBoost{ending}"), **options)
    if kind == "gradient":
        loss = "huber" if regression else "exponential"
        options.update(_pick(random, {}, {"loss": loss}, {"subsample": 0.7}))
        return getattr(ensemble, f"GradientBoosting{ending}")(**options)
    if kind == "histogram":
        if VERSION < (1, 0):
            importlib.import_module("sklearn.experimental.enable_hist_gradient_boosting")
        loss = _pick(random, {}, {"loss": "poisson"}) if regression else {}
        maker = getattr(ensemble, f"HistGradientBoosting{ending}")
        return maker(max_iter=5, min_samples_leaf=5, **loss)
    if kind == "xgboost":
        others = [{"booster": "dart", "rate_drop": 0.3}, {"tree_method": "exact", "gamma": 1.0}]
        others += [{"missing": 2.0}, {"objective": "count:poisson"} if regression else {}]
        maker = getattr(importlib.import_module("xgboost"), f"XGB{ending}")
        return maker(n_jobs=1, max_depth=4, **options, **_pick(random, {}, *others))
    others = [{"zero_as_missing": True}, {"objective": "huber"} if regression else {"sigmoid": 2}]
    others += [{"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1}]
    maker = getattr(importlib.import_module("lightgbm"), f"LGBM{ending}")
    return maker(n_jobs=1, verbose=-1, min_child_samples=5, **options, **_pick(random, {}, *others))


def _model(random, kind, regression, outcome):
    steps, last = _preprocessing(random, regression), _estimator(random, kind, regression)
    model = _chain(_pick(random, [*steps, last], [_chain(steps), _PASS, _chain([last])]))
    if regression and random.rand() < 0.4:
        options = _pick(
            random,
            {"func": np.log1p, "inverse_func": np.expm1},
            {"transformer": _pick(random, pp.StandardScaler(), pp.MinMaxScaler())},
            {"transformer": pp.PowerTransformer(_pick(random, "box-cox", "yeo-johnson"))},
            {"transformer": pp.QuantileTransformer(n_quantiles=25, output_distribution="normal")},
        )
        model = TransformedTargetRegressor(model, **options)
    if outcome.nunique() == 2 and VERSION >= (1, 5) and random.rand() < 0.3:
        label = _pick(random, None, *outcome.unique().tolist())
        scoring = _pick(random, "balanced_accuracy", "f1")
        model = _pick(
            random,
            model_selection.FixedThresholdClassifier(model, threshold=0.25, pos_label=label),
            model_selection.TunedThresholdClassifierCV(model, scoring=scoring, cv=2, thresholds=9),
        )
    return model_selection.GridSearchCV(model, {}, cv=2) if random.rand() < 0.1 else model
