/* What the terms that a document has shown mean, in two columns, under the titles where they
 * first appeared. */
#pragma once

#include "pdf/document.h"

void glossary_draw(struct document *document);
