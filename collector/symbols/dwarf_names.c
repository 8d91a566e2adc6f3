#include "symbols/dwarf_names.h"

#include <dwarf.h>
#include <string.h>

#include "base/strings.h"
#include "profile/code.h"
#include "symbols/demangle.h"

/* It also bounds the work on entries that refer to themselves. */
enum { MAX_DEPTH = 32 };

const char *dwarf_names_string(Dwarf_Die *entry, unsigned int attribute_name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, attribute_name, &attribute));
}

static bool follow(Dwarf_Die *entry, unsigned int attribute_name, Dwarf_Die *target)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr(entry, attribute_name, &attribute), target) != NULL;
}

Dwarf_Die dwarf_names_declaration(Dwarf_Die *entry)
{
    Dwarf_Die found = *entry;
    Dwarf_Die next;
    for (int i = 0; i < MAX_DEPTH && (follow(&found, DW_AT_abstract_origin, &next) ||
                                      follow(&found, DW_AT_specification, &next));
         i++)
        found = next;
    return found;
}

/* The namespace, type or function around an entry. libdw would read the whole unit to find it. */
static bool find_scope(Dwarf_Die *entry, Dwarf_Die *scope)
{
    Dwarf_Die holder;
    Dwarf_Die next;
    bool is_found = false;
    if (!dwarf_diecu(entry, &holder, NULL, NULL))
        return false;
    while (dwarf_child(&holder, &holder) == 0) {
        while (dwarf_siblingof(&holder, &next) == 0 && next.addr <= entry->addr)
            holder = next;
        if (holder.addr == entry->addr)
            return is_found;
        if (dwarf_tag(&holder) != DW_TAG_lexical_block) {
            *scope = holder;
            is_found = true;
        }
    }
    return false;
}

/* In C, a linkage name is an internal alias, and the plain name reads better. */
static const char *mangled_name(Dwarf_Die *entry)
{
    const char *name = dwarf_names_string(entry, DW_AT_linkage_name);
    name = name ? name : dwarf_names_string(entry, DW_AT_MIPS_linkage_name);
    return name && (string_starts_with(name, "_Z") || string_starts_with(name, "_R")) ? name : NULL;
}

static bool is_named(Dwarf_Die *entry, const char *prefix)
{
    const char *name = dwarf_names_string(entry, DW_AT_name);
    return name && string_starts_with(name, prefix);
}

/* False unless the entry is a lambda's type. */
static bool find_call_operator(Dwarf_Die *type, Dwarf_Die *member)
{
    int tag = dwarf_tag(type);
    if ((tag != DW_TAG_structure_type && tag != DW_TAG_class_type) || is_named(type, ""))
        return false;
    for (int end = dwarf_child(type, member); !end; end = dwarf_siblingof(member, member)) {
        if (is_named(member, "operator()"))
            return true;
    }
    return false;
}

static uint64_t position_of(Dwarf_Die *entry)
{
    int line = 0;
    int column = 0;
    dwarf_decl_line(entry, &line);
    dwarf_decl_column(entry, &column);
    return map_pair((uint32_t)line, (uint32_t)column);
}

static unsigned count_lambdas_before(Dwarf_Die *scope, uint64_t position, int depth)
{
    unsigned count = 0;
    Dwarf_Die entry;
    Dwarf_Die member;
    for (int end = dwarf_child(scope, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
        if (dwarf_tag(&entry) == DW_TAG_lexical_block && depth < MAX_DEPTH)
            count += count_lambdas_before(&entry, position, depth + 1);
        else
            count += find_call_operator(&entry, &member) && position_of(&entry) < position;
    }
    return count;
}

static void add_type_of(struct text *text, Dwarf_Die *entry, int depth)
{
    Dwarf_Die type;
    if (depth > MAX_DEPTH || !follow(entry, DW_AT_type, &type)) {
        text_add(text, "void");
        return;
    }
    int tag = dwarf_tag(&type);
    const char *name = dwarf_names_string(&type, DW_AT_name);
    if (name || tag == DW_TAG_structure_type || tag == DW_TAG_class_type) {
        text_add(text, name ? name : "{unnamed type}");
        return;
    }
    add_type_of(text, &type, depth + 1);
    if (tag == DW_TAG_pointer_type)
        text_add(text, "*");
    else if (tag == DW_TAG_reference_type)
        text_add(text, "&");
    else if (tag == DW_TAG_rvalue_reference_type)
        text_add(text, "&&");
    else if (tag == DW_TAG_const_type)
        text_add(text, " const");
}

/* Says whether the function is a const member. */
static bool add_arguments(struct text *text, Dwarf_Die *function)
{
    struct text object = {0};
    const char *separator = "";
    Dwarf_Die entry;
    text_add(text, "(");
    for (int end = dwarf_child(function, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
        if (dwarf_tag(&entry) != DW_TAG_formal_parameter)
            continue;
        if (dwarf_hasattr(&entry, DW_AT_artificial)) {
            add_type_of(&object, &entry, 0);
            continue;
        }
        text_add(text, separator);
        add_type_of(text, &entry, 0);
        separator = ", ";
    }
    text_add(text, ")");
    bool is_const = strstr(text_string(&object), " const*") != NULL;
    text_free(&object);
    return is_const;
}

/* Spelled as the demangler would. */
static void add_qualified_name(struct text *text, Dwarf_Die *entry, int depth)
{
    const char *mangled = mangled_name(entry);
    if (mangled && dwarf_tag(entry) == DW_TAG_subprogram) {
        char *name = demangle(mangled);
        text_add(text, name);
        free(name);
        return;
    }
    Dwarf_Die declaration = dwarf_names_declaration(entry);
    Dwarf_Die scope;
    Dwarf_Die member;
    bool has_scope = depth < MAX_DEPTH && find_scope(&declaration, &scope);
    if (has_scope) {
        add_qualified_name(text, &scope, depth + 1);
        text_add(text, "::");
    }
    const char *name = dwarf_names_string(entry, DW_AT_name);
    if (name) {
        text_add(text, name);
    } else if (find_call_operator(entry, &member)) {
        text_add(text, "{lambda");
        add_arguments(text, &member);
        has_scope = has_scope || dwarf_diecu(entry, &scope, NULL, NULL);
        text_format(text, "#%u}",
                    1 + (has_scope ? count_lambdas_before(&scope, position_of(entry), 0) : 0));
    } else {
        bool is_namespace = dwarf_tag(entry) == DW_TAG_namespace;
        text_add(text, is_namespace ? "(anonymous namespace)" : "{unnamed type}");
    }
}

/* Rust's older symbols call every closure {{closure}}. Its entry and its scopes have numbers. */
static void add_closure_numbers(struct text *text, Dwarf_Die *entry, int depth)
{
    const char *name = dwarf_names_string(entry, DW_AT_name);
    const char *number = name && *name == '{' ? strchr(name, '#') : NULL;
    Dwarf_Die scope;
    if (!number || string_starts_with(name, "{impl"))
        return;
    if (depth < MAX_DEPTH && find_scope(entry, &scope))
        add_closure_numbers(text, &scope, depth + 1);
    text_add_bytes(text, number, strcspn(number, "}"));
}

static const char *keep(struct dwarf_names *names, struct text *text)
{
    const char *kept = names_raw(&names->strings, text_string(text), text->length);
    text_free(text);
    return kept;
}

static bool is_cxx(int language)
{
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

static void name_cxx(struct dwarf_names *names, struct dwarf_name *found, Dwarf_Die *function,
                     Dwarf_Die *declaration)
{
    struct text text = {0};
    Dwarf_Die type;
    Dwarf_Die member;
    int line = 0;
    bool is_lambda = is_named(function, "operator()") && find_scope(declaration, &type) &&
                     find_call_operator(&type, &member) && dwarf_decl_line(&type, &line) == 0;
    if (is_lambda) {
        found->place = type;
        text_format(&text, VARIANT_OF_PLACE "line %d", line);
        found->variant = keep(names, &text);
    }
    /* What is external and has no mangled name has C linkage. */
    if (mangled_name(function) || dwarf_hasattr_integrate(function, DW_AT_external))
        return;
    add_qualified_name(&text, function, 0);
    found->name = keep(names, &text);
    found->is_built = true;
    if (!is_lambda && dwarf_hasattr_integrate(function, DW_AT_decl_line)) {
        if (add_arguments(&text, declaration))
            text_add(&text, " const");
        found->variant = keep(names, &text);
    }
}

static struct dwarf_name work_out(struct dwarf_names *names, Dwarf_Die *function, int language)
{
    const char *mangled = mangled_name(function);
    struct dwarf_name found = {.name = mangled ? mangled : dwarf_names_string(function, DW_AT_name),
                               .place = *function};
    Dwarf_Die declaration = dwarf_names_declaration(function);
    if (found.name && is_cxx(language)) {
        name_cxx(names, &found, function, &declaration);
    } else if (language == DW_LANG_Rust) {
        struct text numbers = {0};
        add_closure_numbers(&numbers, &declaration, 0);
        found.variant = keep(names, &numbers);
    }
    found.is_vague = !mangled && !dwarf_hasattr_integrate(&found.place, DW_AT_decl_line) &&
                     (is_named(function, "{") || is_named(function, "operator()"));
    return found;
}

struct dwarf_name dwarf_names_find(struct dwarf_names *names, Dwarf_Die *function, int language)
{
    Dwarf_Die origin;
    if (!follow(function, DW_AT_abstract_origin, &origin) || !is_named(&origin, "") ||
        dwarf_hasattr(function, DW_AT_linkage_name))
        origin = *function;
    uint32_t *index = map_at(&names->by_entry, (uintptr_t)origin.addr, 0);
    if (*index == MAP_ABSENT) {
        struct dwarf_name found = work_out(names, &origin, language);
        *index = (uint32_t)names->list.count;
        array_push(&names->list, found);
    }
    return names->list.items[*index];
}

void dwarf_names_free(struct dwarf_names *names)
{
    names_free(&names->strings);
    map_free(&names->by_entry);
    array_free(&names->list);
}
