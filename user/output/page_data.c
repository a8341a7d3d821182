// SPDX-License-Identifier: GPL-2.0
/* Keeps each piece of the page's data within a bound, whatever the size of the profile. */
#include "output/page_data.h"

#include "analysis/by_slice.h"
#include "base/alloc.h"
#include "output/view_locks.h"
#include "output/view_report.h"

#define MOST_NODES 100000
#define MOST_FLAME_BYTES 4000000

json_t *page_count(uint64_t count)
{
	return count <= INT64_MAX ? json_integer(count) : json_real(count);
}

json_t *page_number(double number)
{
	return json_real(number) ?: json_null();
}

/* Its text; or for a figure, its text and what it sorts by. */
static json_t *cell_json(const struct table *table, size_t row, size_t column)
{
	char buffer[CELL_TEXT_SIZE];
	const char *text = table_cell_text(table, row, column, buffer);
	union cell cell = table_cell(table, row, column);

	switch (table->columns.items[column].type) {
	case COLUMN_COUNT:
	case COLUMN_NANOSECONDS:
		return json_pack("[so]", text, page_count(cell.count));
	case COLUMN_NUMBER:
	case COLUMN_COST:
	case COLUMN_PERCENT:
		return json_pack("[so]", text, page_number(cell.number));
	default:
		return json_string(text);
	}
}

json_t *page_table(const struct table *table)
{
	json_t *headings = json_array(), *fields = json_array(), *rows = json_array();

	vec_for_each(column, &table->columns) {
		if (!column->heading)
			continue;
		json_array_append_new(headings, json_text(column->heading));
		json_array_append_new(fields, json_text(column->field));
	}
	for (size_t row = 0; row < MIN(table_rows(table), PAGE_ROWS); row++) {
		json_t *cells = json_array();

		for (size_t i = 0; i < table->columns.count; i++)
			if (table->columns.items[i].heading)
				json_array_append_new(cells, cell_json(table, row, i));
		json_array_append_new(rows, cells);
	}
	return json_pack("{so so so so}", "headings", headings, "fields", fields, "rows", rows,
			 "count", page_count(table_rows(table)));
}

json_t *page_take_table(struct table *table)
{
	json_t *json = page_table(table);

	table_free(table);
	return json;
}

static void add_amount(json_t *array, struct amount amount)
{
	json_array_append_new(array, page_count(amount.samples));
	json_array_append_new(array, amount.weight == amount.samples ? page_count(amount.samples) :
								       page_number(amount.weight));
}

/* For each slice, a list of a row, its samples and its weight, and so on. */
static json_t *slices_json(struct labels *labels, enum series_id id, const uint32_t *row_of,
			   size_t nr_rows)
{
	row_parts parts = split_by_slice(labels, id, row_of, nr_rows);
	json_t *slices = json_array();

	while (json_array_size(slices) < count_slices(labels->profile))
		json_array_append_new(slices, json_array());
	vec_for_each(part, &parts) {
		json_t *slice = json_array_get(slices, part->slice);

		json_array_append_new(slice, json_integer(part->row));
		add_amount(slice, part->amount);
	}
	vec_free(&parts);
	return slices;
}

/* One more row has all else that shares are of. */
static json_t *group_slices_json(struct labels *labels, enum series_id id,
				 const struct grouping *grouping)
{
	size_t shown = MIN(grouping->groups.count, PAGE_ROWS);
	uint32_t *of_tuple = no_indices(grouping->groups.count),
		 *of_entry = no_indices(labels->series->count);
	struct selection whole;
	json_t *slices;

	selection_build(&whole, labels, grouping->query, 0);
	for (size_t row = 0; row < shown; row++)
		of_tuple[grouping->groups.items[row].tuple] = row;
	for (size_t i = 0; i < labels->series->count; i++)
		if (whole.chosen[i])
			of_entry[i] = grouping->tuple_of[i] == NO_INDEX ?
					      shown :
					      MIN(of_tuple[grouping->tuple_of[i]], shown);
	slices = slices_json(labels, id, of_entry, shown + 1);
	selection_free(&whole);
	free(of_tuple);
	free(of_entry);
	return slices;
}

json_t *page_groups(struct labels *labels, enum series_id id, const struct query *query)
{
	struct grouping grouping;
	struct table table = {};
	json_t *json;

	grouping_build(&grouping, labels, query);
	if (query_groups_by(query, KEY_STATE))
		grouping_put_delays_first(&grouping);
	if (id == SERIES_LOCKS) {
		view_locks(&table, labels, &grouping, PAGE_ROWS);
	} else {
		view_groups(&table, &grouping, PAGE_ROWS, 0);
		name_unit(&table, labels->series->unit);
	}

	/* A running total means nothing once the rows are sorted another way. */
	vec_for_each(column, &table.columns)
		if (!strcmp(column->field, "cumulative"))
			column->heading = NULL;
	json = page_take_table(&table);
	json_object_set_new(json, "count", page_count(grouping.groups.count));
	json_object_set_new(json, "slices", group_slices_json(labels, id, &grouping));
	grouping_free(&grouping);
	return json;
}

/* A node is its parent, its frame, and then the samples and the weight of each side. */
static json_t *flame_json(const struct flame *flame, unsigned int sides)
{
	json_t *frames = json_array(), *nodes = json_array();
	uint32_t *places = no_indices(flame->frames.count);

	vec_for_each(node, &flame->nodes) {
		const struct flame_frame *frame = flame_frame(flame, node);
		json_t *fields;

		if (places[node->frame] == NO_INDEX) {
			places[node->frame] = json_array_size(frames);
			json_array_append_new(frames, json_pack("[oos]", json_text(frame->name),
								json_text(frame->image),
								frame_kind_name(frame->kind)));
		}
		fields = json_pack("[II]", node->depth ? node->parent : (json_int_t)-1,
				   (json_int_t)places[node->frame]);
		for (unsigned int side = 0; side < sides; side++)
			add_amount(fields, node->total[side]);
		json_array_append_new(nodes, fields);
	}
	free(places);
	return json_pack("{sb so so so so}", "stacks", flame->stacks, "frames", frames, "nodes",
			 nodes, "merged", page_count(flame->merged_branches), "mergedPercent",
			 page_number(flame->merged_percent));
}

json_t *page_flame(struct flame_request request, enum series_id id)
{
	struct labels *labels = request.sides[0];

	request.contexts = true;
	for (request.most_nodes = MOST_NODES;;) {
		struct flame flame;
		json_t *json;
		size_t bytes;

		flame_build(&flame, &request);
		json = flame_json(&flame, request.sides[1] ? FLAME_SIDES : 1);
		json_object_set_new(json, "unit", json_string(unit_name(labels->series->unit)));
		if (!request.sides[1])
			json_object_set_new(json, "slices",
					    slices_json(labels, id, flame.ends, flame.nodes.count));
		bytes = json_dumpb(json, NULL, 0, PAGE_JSON);
		request.most_nodes = MIN(request.most_nodes, flame.nodes.count) *
				     (0.8 * MOST_FLAME_BYTES / bytes);
		flame_free(&flame);
		if (bytes <= MOST_FLAME_BYTES || !request.most_nodes)
			return json;
		json_decref(json);
	}
}
