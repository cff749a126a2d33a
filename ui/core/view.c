#include "ui/core/view.h"

#include "base/text.h"

bool view_search(struct view *view, struct listing listing, const char *text, int direction,
		 bool is_new)
{
	for (int i = !is_new; i <= listing.count && listing.count > 0; i++) {
		int at = ((*listing.current + direction * i) % listing.count + listing.count) %
			 listing.count;

		if (text_contains(listing.text_at(view, at), text)) {
			*listing.current = at;
			return true;
		}
	}
	ui_say(view->ui, "Nothing here matches '%s'.", text);
	return false;
}
