/* Export to Graphviz. Nodes are known by number, so a name is only ever a label. */
#include "parallel/graph.h"

#include "base/utf8.h"

/* Graphviz reads backslash escapes and HTML entities in a label, and refuses very long strings
 * unless they come in pieces. */
static void write_label(const char *name, FILE *out)
{
    enum { PIECE_CHARACTERS = 1000 };
    size_t characters = 0;
    fputs(" [label=\"", out);
    for (const unsigned char *at = (const unsigned char *)name; *at;) {
        uint32_t character;
        size_t length = utf8_decode(at, strnlen((const char *)at, sizeof character), &character);
        if (*at == '"' || *at == '\\')
            fprintf(out, "\\%c", *at);
        else if (*at == '&')
            fputs("&amp;", out);
        else if (*at == '\n')
            fputs("\\n", out);
        else if (length == 0 || *at < ' ' || *at == 0x7f)
            fprintf(out, "\\\\x%02x", *at);
        else
            fwrite(at, 1, length, out);
        at += larger(length, 1);
        if (++characters % PIECE_CHARACTERS == 0)
            fputs("\" + \"", out);
    }
    fputs("\"]", out);
}

int filch_graph_write_dot(const filch_graph *graph, FILE *out)
{
    if (!graph || !out)
        return -EINVAL;
    fputs("digraph {\n", out);
    for (size_t i = 0; i < graph->node_count; i++) {
        fprintf(out, "    %zu", i);
        if (graph->nodes[i].name)
            write_label(graph->nodes[i].name, out);
        fputs(";\n", out);
    }
    for (size_t i = 0; i < graph->edge_count; i++)
        fprintf(out, "    %zu -> %zu;\n", (size_t)graph->edges[i].before,
                (size_t)graph->edges[i].after);
    fputs("}\n", out);
    return fflush(out) != 0 || ferror(out) ? -EIO : 0;
}
