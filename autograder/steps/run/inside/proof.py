"""The names that a compiled test cell sets: its last expression, then its proof of having ended."""

RESULT, PROOF = "__test_result__", "__test_ended__"
