"""The signs of mathematics: their names in LaTeX, and the part that each plays in a formula."""

from __future__ import annotations


def _named(pairs: str) -> dict[str, str]:
    """Map each sign to its LaTeX command, from text such as "α alpha β beta"."""
    words = pairs.split()
    return {sign: f"\\{name}" for sign, name in zip(words[::2], words[1::2], strict=True)}


GREEK = _named(
    """α alpha β beta γ gamma δ delta ϵ epsilon ε varepsilon ζ zeta η eta θ theta ϑ vartheta ι iota κ kappa ϰ varkappa
    λ lambda μ mu µ mu ν nu ξ xi π pi ϖ varpi ρ rho ϱ varrho σ sigma ς varsigma τ tau υ upsilon ϕ phi φ varphi χ chi
    ψ psi ω omega Γ Gamma Δ Delta ∆ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon ϒ Upsilon Φ Phi Ψ Psi Ω Omega"""
) | {"\u2126": r"\Omega"}
LETTERS = GREEK | _named(
    "ℓ ell ℏ hbar ħ hbar ∂ partial ∇ nabla ℵ aleph ℘ wp ℜ Re ℑ Im ı imath ȷ jmath ∞ infty ∅ emptyset"
)
RELATIONS = {"=": "=", "<": "<", ">": ">", "∶": ":", "≔": ":="} | _named(
    """≤ leq ⩽ leqslant ≥ geq ⩾ geqslant ≠ neq ≈ approx ≡ equiv ∼ sim ≃ simeq ≅ cong ∝ propto ≪ ll ≫ gg ≺ prec ≻ succ
    ⪯ preceq ⪰ succeq ≲ lesssim ≳ gtrsim ≍ asymp ≐ doteq ≜ triangleq ∈ in ∉ notin ∋ ni ⊂ subset ⊃ supset ⊆ subseteq
    ⊇ supseteq ⊊ subsetneq ⊑ sqsubseteq ⊒ sqsupseteq ⊢ vdash ⊣ dashv ⊨ models ∣ mid ∤ nmid
    ≢ not\\equiv ⊄ not\\subset ⊈ nsubseteq ≰ nleq ≱ ngeq ≁ nsim ≉ not\\approx ≮ nless ≯ ngtr
    → to ← leftarrow
    ↔ leftrightarrow ⇒ Rightarrow ⇐ Leftarrow ⇔ Leftrightarrow ↦ mapsto ⟶ longrightarrow ⟵ longleftarrow
    ⟷ longleftrightarrow ⟹ Longrightarrow ⟸ Longleftarrow ⟺ Longleftrightarrow ⟼ longmapsto ↪ hookrightarrow
    ↠ twoheadrightarrow ⇀ rightharpoonup ↽ leftharpoondown ⇌ rightleftharpoons ↗ nearrow ↘ searrow ⇝ rightsquigarrow"""
)
OPERATORS = {"+": "+", "−": "-", "∗": "*"} | _named(
    """± pm ∓ mp × times ÷ div · cdot ⋅ cdot ∙ bullet ∘ circ ◦ circ ⋆ star ∩ cap ∪ cup ∧ wedge ∨ vee ⊕ oplus ⊖ ominus
    ⊗ otimes ⊙ odot ⊘ oslash ∖ setminus ⧵ setminus ⊎ uplus ⊓ sqcap ⊔ sqcup
    ⋔ pitchfork ⊞ boxplus ⊠ boxtimes ▷ triangleright ⋉ ltimes ⋊ rtimes ⋄ diamond ≀ wr ◁ triangleleft"""
)
LARGE_OPERATORS = _named(
    """∑ sum ∏ prod ∐ coprod ⨿ coprod ∫ int ∬ iint ∭ iiint ∮ oint ⋃ bigcup ⋂ bigcap ⋀ bigwedge ⋁ bigvee
    ⨁ bigoplus ⨂ bigotimes ⨀ bigodot ⨆ bigsqcup ⨄ biguplus"""
)
OPENING = {"(": "(", "[": "["} | _named("{ { ⟨ langle \u2329 langle \u3008 langle ⌊ lfloor ⌈ lceil")
CLOSING = {")": ")", "]": "]"} | _named("} } ⟩ rangle \u232a rangle \u3009 rangle ⌋ rfloor ⌉ rceil")
BARS = {"|": "|", "‖": r"\|", "∥": r"\|"}
_OTHERS = {
    "°": r"{}^{\circ}",
    "′": "'",
    "″": "''",
    "–": "-",
    "⁄": "/",
    "^": r"\wedge",
    "~": r"\sim",
} | _named(
    """∀ forall ∃ exists ∄ nexists ¬ neg ⊥ perp ⟂ perp ⊤ top ∠ angle △ triangle □ square
    † dagger ‡ ddagger • bullet ↑ uparrow
    ↓ downarrow … ldots ⋯ cdots ⋮ vdots ⋱ ddots ♯ sharp ♭ flat ∴ therefore \\ backslash √ surd % % # # & & $ $ _ _"""
)
NAMES = LETTERS | RELATIONS | OPERATORS | LARGE_OPERATORS | OPENING | CLOSING | BARS | _OTHERS
# By the combining mark, and by the sign that is drawn apart.
ACCENTS = {
    sign: f"\\{name}"
    for name, signs in {
        "hat": "\u0302ˆ",
        "tilde": "\u0303˜",
        "bar": "\u0304\u0305¯ˉ",
        "dot": "\u0307˙",
        "ddot": "\u0308¨",
        "vec": "\u20d7",
        "check": "\u030cˇ",
        "breve": "\u0306˘",
        "acute": "\u0301´",
        "grave": "\u0300`",
    }.items()
    for sign in signs
}
# The parts from which tall brackets are built. A plain upright stroke goes with any of them.
BRACKET_PARTS = {
    part: whole
    for whole, parts in {
        "(": "⎛⎜⎝",
        ")": "⎞⎟⎠",
        "[": "⎡⎢⎣",
        "]": "⎤⎥⎦",
        "{": "⎧⎨⎩",
        "}": "⎫⎬⎭",
        "∫": "⌠⎮⌡",
        "√": "⎷",
        "|": "⎪⏐",
    }.items()
    for part in parts
}
# Signs that TeX draws as two, one over or against the other.
COMPOSED = {
    **{"∈/": "∉", "/∈": "∉", "∼=": "≅", "↦→": "↦", "↦−": "↦", "|=": "⊨"},
    **{"−→": "⟶", "−⟶": "⟶", "←−": "⟵", "←→": "⟷", "=⇒": "⟹", "⇐=": "⟸", "⇐⇒": "⟺", "−−": "−", "−h": "ℏ"},
}
WITH_LIMITS = frozenset(["lim", "max", "min", "sup", "inf", "det", "gcd", "Pr", "liminf", "limsup"])
FUNCTIONS = WITH_LIMITS | frozenset(
    "sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan exp log ln lg dim ker deg arg hom".split()  # noqa: SIM905
)
