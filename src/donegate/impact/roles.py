"""Reads from a syntax tree what a mention does. One set of tables serves all five grammars."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from donegate.impact import mentions
from donegate.impact.mentions import Mention

if TYPE_CHECKING:
    from tree_sitter import Node


FUNCTIONS = frozenset(
    "function_definition lambda function_declaration generator_function_declaration "
    "function_expression generator_function arrow_function method_definition method_declaration "
    "func_literal function_item closure_expression function_signature function_signature_item "
    "method_signature abstract_method_signature method_elem".split()
)
_OWNERS = frozenset(
    "class_definition class_declaration abstract_class_declaration class interface_declaration "
    "enum_declaration type_alias_declaration type_spec struct_item enum_item union_item "
    "trait_item impl_item".split()
)
_MEMBERS = frozenset(
    "method_definition method_declaration method_signature abstract_method_signature method_elem "
    "field_definition public_field_definition property_signature field_declaration enum_variant "
    "enum_assignment".split()
)
_NAMED = (
    FUNCTIONS
    | _OWNERS
    | _MEMBERS
    | frozenset(
        "variable_declarator internal_module type_alias const_spec var_spec type_item const_item "
        "static_item mod_item macro_definition associated_type".split()
    )
)
_STRINGS = frozenset(
    "string template_string interpreted_string_literal raw_string_literal string_literal".split()
)
_PATTERNS = frozenset(
    "pattern_list tuple_pattern list_pattern array_pattern object_pattern rest_pattern "
    "list_splat_pattern dictionary_splat_pattern expression_list mut_pattern ref_pattern "
    "reference_pattern slice_pattern".split()
)
# A parent's type, and the field in which a name is bound for the enclosing function only.
_BINDINGS = {
    **dict.fromkeys(("for_statement", "for_in_clause", "for_in_statement"), "left"),
    **dict.fromkeys(("range_clause", "short_var_declaration", "receive_statement"), "left"),
    **dict.fromkeys(("assignment_pattern", "object_assignment_pattern"), "left"),
    **dict.fromkeys(("default_parameter", "typed_default_parameter", "named_expression"), "name"),
    **dict.fromkeys(("parameter_declaration", "variadic_parameter_declaration"), "name"),
    **dict.fromkeys(("required_parameter", "optional_parameter", "parameter"), "pattern"),
    **dict.fromkeys(("let_declaration", "let_condition", "for_expression"), "pattern"),
    **dict.fromkeys(("arrow_function", "catch_clause"), "parameter"),
    "type_parameter": "name",
    "type_switch_statement": "alias",
    "pair_pattern": "value",
}
_BINDING_LISTS = frozenset(
    "parameters lambda_parameters typed_parameter formal_parameters closure_parameters "
    "as_pattern_target infer_type".split()
)
_KEYS = {
    "pair": "key",
    "pair_pattern": "key",
    "keyword_argument": "name",
    "field_initializer": "field",
    "field_pattern": "name",
}
_IMPORTS = frozenset(
    "import_statement import_from_statement import_spec use_declaration "
    "extern_crate_declaration".split()
)
_LOADS = re.compile(r"(?:await )?(?:require|import|(?:jest|vi)\.mock)\(\s*['\"`]([^'\"`]+)['\"`]")


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def ancestors(node: Node) -> Iterator[Node]:
    current = node.parent
    while current is not None:
        yield current
        current = current.parent


def classify(mention: Mention, node: Node) -> None:
    """Fill in the role of a mention, given the smallest node that covers it."""
    above = list(ancestors(node))
    near = [node, *above[:2]]
    if not above or node.type == "jsx_text" or any("comment" in each.type for each in near):
        mention.role = mentions.COMMENT
    elif not node.type.endswith("identifier") and (
        literal := next((each for each in near if each.type in _STRINGS), None)
    ):
        _in_string(mention, literal)
    elif not _in_import(mention, node, above):
        mention.role = _in_code(mention, node, above)
        functions = [each for each in above if each.type in FUNCTIONS]
        mention.scope = functions[-1].start_point[0] + 1 if functions else 0
        owner = next((each for each in above if _is_owner(each, node)), None)
        if owner is not None:
            mention.owner, mention.inherits = owner_name(owner), _inherits(owner)


def owner_name(owner: Node) -> str:
    if owner.type == "method_declaration":
        receiver = text(owner.child_by_field_name("receiver")).partition("[")[0]
        return next(reversed(re.findall(r"\w+", receiver)), "")
    name = owner.child_by_field_name("name") or owner.child_by_field_name("type")
    return text(name).partition("<")[0]


def owner_of(node: Node) -> str:
    """The class or type that a function belongs to."""
    if node.type == "method_declaration":
        return owner_name(node)
    return next((owner_name(each) for each in ancestors(node) if each.type in _OWNERS), "")


def _is_owner(candidate: Node, name: Node) -> bool:
    return candidate.type == "method_declaration" or (
        candidate.type in _OWNERS and not _fills(name, candidate, "name")
    )


def _inherits(owner: Node) -> bool:
    return bool(
        owner.child_by_field_name("superclasses")
        or owner.child_by_field_name("trait")
        or any(child.type in ("class_heritage", "extends_type_clause") for child in owner.children)
    )


def _fills(node: Node, parent: Node, field: str) -> bool:
    return node in parent.children_by_field_name(field)


def _in_string(mention: Mention, literal: Node) -> None:
    holder = literal.parent
    assert holder is not None
    mention.string = re.sub(r"""^\w*#*["'`]+|["'`]+#*$""", "", text(literal)[:2000])
    called = holder.parent if holder.type in ("arguments", "argument_list") else None
    mention.callee = text(called and called.child_by_field_name("function"))[-80:]
    if holder.type in ("expression_statement", "module", "block"):
        mention.role = mentions.COMMENT
    elif holder.type in _IMPORTS or _fills(literal, holder, "source") or _loaded(called):
        mention.role, mention.module = mentions.MODULE, mention.string
    else:
        mention.role = mentions.STRING


def _loaded(call: Node | None) -> str:
    found = _LOADS.match(text(call)[:300])
    return found[1] if found else ""


def _in_import(mention: Mention, node: Node, above: list[Node]) -> bool:
    for holder in above[:8]:
        if holder.type == "use_declaration":
            _in_rust_use(mention, node, above)
            return True
        if holder.type == "import_from_statement":
            source = holder.child_by_field_name("module_name")
            role = mentions.MODULE if source in above else mentions.IMPORT
            mention.role, mention.module = role, text(source)
            return True
        if holder.type in (*_IMPORTS, "export_statement"):
            source = holder.child_by_field_name("source") or holder.child_by_field_name("path")
            if source is not None:
                mention.module = text(source).strip("'\"`")
                named = node.parent is not None and node.parent.type.endswith("_specifier")
                mention.role = mentions.IMPORT if named else mentions.MODULE
            elif holder.type != "export_statement":
                aliased = above[0].child_by_field_name("name")
                mention.role, mention.module = mentions.MODULE, text(aliased or above[0])
        elif holder.type == "variable_declarator":
            pattern = holder.child_by_field_name("name")
            if pattern in (node, *above) and (spec := _loaded(holder.child_by_field_name("value"))):
                whole = pattern == node and not text(holder).endswith(f".{mention.name}")
                mention.role, mention.module = mentions.MODULE if whole else mentions.IMPORT, spec
        if mention.module:
            return True
    return False


def _in_rust_use(mention: Mention, node: Node, above: list[Node]) -> None:
    """In a `use` path every segment is a name that is taken from those before it."""
    path = []
    for child, holder in zip((node, *above), above, strict=False):
        if holder.type in ("scoped_identifier", "scoped_use_list") and not _fills(
            child, holder, "path"
        ):
            path.append(text(holder.child_by_field_name("path")))
    mention.module = "::".join(reversed(path)) or mention.name
    mention.role = mentions.IMPORT if path else mentions.MODULE


def _in_code(mention: Mention, node: Node, above: list[Node]) -> str:
    if node.type.startswith("shorthand_") and node.type != "shorthand_property_identifier":
        return mentions.UNPACKED
    while len(above) > 1 and above[0].type in _PATTERNS:
        node, above = above[0], above[1:]
    parent = above[0]
    if parent.type in _NAMED and (_fills(node, parent, "name") or _fills(node, parent, "property")):
        return mentions.MEMBER if parent.type in _MEMBERS else _scope(above[1:])
    if parent.type == "export_specifier" and _fills(node, parent, "alias"):
        return mentions.DEFINITION
    if parent.type == "enum_body":
        return mentions.MEMBER
    if parent.type == "assignment" and _fills(node, parent, "left"):
        return _scope(above)
    if parent.type in _BINDING_LISTS or _fills(node, parent, _BINDINGS.get(parent.type, "name_")):
        modifiers = re.search(r"\b(private|public|protected|readonly) $", mention.before)
        return mentions.MEMBER if modifiers else mentions.LOCAL
    if _fills(node, parent, _KEYS.get(parent.type, "name_")) or _is_field_label(mention, parent):
        mention.callee = _built(above)
        return mentions.DEFINITION if _is_exported_object(parent.parent) else mentions.KEY
    if mention.qualifier is None:
        return mentions.USE
    holder = above[1] if len(above) > 1 else parent
    if holder.type in ("assignment", "assignment_expression") and _fills(parent, holder, "left"):
        if mention.qualifier in ("exports", "window", "globalThis"):
            return mentions.DEFINITION
        value = holder.child_by_field_name("right")
        if mention.qualifier in ("self", "cls", "this", "prototype") or (
            value is not None and value.type in FUNCTIONS
        ):
            return mentions.MEMBER
    return mentions.ATTRIBUTE


def _built(above: list[Node]) -> str:
    """The class that a keyword argument goes to, or the type of a struct literal."""
    fields = {"call": "function", "composite_literal": "type", "struct_expression": "name"}
    holder = next((each for each in above[:4] if each.type in fields), None)
    if holder is None or above[0].type == "pair":
        return ""
    return text(holder.child_by_field_name(fields[holder.type])).replace("::", ".")[-80:]


def _is_field_label(mention: Mention, parent: Node) -> bool:
    if parent.type == "jsx_attribute":
        return True
    labelled = parent.type in ("literal_element", "keyed_element", "token_tree")
    return labelled and re.match(r":(?!:)", mention.after) is not None


def _is_exported_object(literal: Node | None) -> bool:
    holder = literal and literal.parent
    return holder is not None and text(holder.child_by_field_name("left")) == "module.exports"


def _scope(above: list[Node]) -> str:
    for holder in above:
        if holder.type in FUNCTIONS:
            return mentions.LOCAL
        if holder.type in _OWNERS:
            return mentions.MEMBER
    return mentions.DEFINITION
