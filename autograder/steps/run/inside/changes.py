"""Names that other versions of Python and its libraries have, for environment.py.

A module's missing name is held anyway unless it looks like a slip, so NAMES matters for those
that do look like one: `in1d` beside `int16`, or `trapz` beside `trapezoid`.
"""

NAMES = {
    "numpy": """trapz in1d row_stack product cumproduct alltrue sometrue round_ float_ complex_
        string_ unicode_ int0 uint0 bool8 float int object str complex NaN NAN Inf Infinity infty
        NINF PINF math mat msort asfarray asscalar alen cast chararray fix""",
    "numpy.linalg": "linalg",
    "scipy.integrate": "trapz cumtrapz simps quadrature romberg",
    "scipy.linalg": "kron tri tril triu pinv2",
    "scipy.special": "sph_harm lpn lpmn clpmn btdtr btdtri",
    "scipy.stats": "binom_test itemfreq median_absolute_deviation rvs_ratio_uniforms mvn",
    "scipy.signal": "gaussian hann cwt ricker",
    "scipy.misc": "derivative central_diff_weights logsumexp comb factorial",
    "pandas": "value_counts Int64Index Float64Index",
    "matplotlib.cm": "get_cmap register_cmap",
    "matplotlib.pyplot": "plot_date register_cmap",
    "math": "sumprod fma fmax fmin isnormal signbit",
    "itertools": "batched",
    "random": "binomialvariate",
    "statistics": "kde kde_random",
    "copy": "replace",
    "typing": "override TypeIs ReadOnly",
}
METHODS = {
    "numpy": "ptp itemset newbyteorder tostring",
    "pandas": """append applymap iteritems mad swapaxes view ravel bool pad backfill lookup
        grouper fillna dtypes is_integer is_floating is_numeric""",
    "matplotlib": "plot_date legendHandles tostring_rgb",
}
KEYWORDS = {
    **dict.fromkeys(("quantile", "percentile", "nanquantile", "nanpercentile"), "interpolation"),
    "reshape": "newshape",
    "corrcoef": "bias ddof",
    "fillna": "method downcast",
    "replace": "method limit",
    "groupby": "axis",
    "rolling": "axis",
    "expanding": "axis",
    "ewm": "axis",
    "read_csv": "delim_whitespace squeeze date_parser infer_datetime_format",
    "to_datetime": "infer_datetime_format",
    "resample": "axis kind",
    "ttest_ind": "permutations random_state",
    "simpson": "even",
    "boxplot": "labels vert",
    "stem": "use_line_collection",
    "mean_squared_error": "squared",
}
# Where a student may have meant to look: `np.logsumexp` is in SciPy on every machine.
OFTEN_CONFUSED = (
    "math",
    "numpy",
    "numpy.linalg",
    "numpy.random",
    "scipy.linalg",
    "scipy.optimize",
    "scipy.special",
    "scipy.stats",
    "pandas",
    "matplotlib.pyplot",
)
# A slip of one letter from these is no package that staff could install.
USUAL_PACKAGES = (
    "numpy",
    "scipy",
    "pandas",
    "matplotlib",
    "seaborn",
    "statsmodels",
    "sklearn",
    "tqdm",
    "labkit",
    "math",
    "random",
    "statistics",
    "itertools",
    "functools",
    "collections",
)
NICKNAMES = ("np", "pd", "plt", "sns", "stats", "special", "pyplot")
