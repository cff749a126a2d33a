/* Where ttop keeps its own files when it runs as root. */
#pragma once

/*
 * sudo may keep the user's HOME. A folder that root made there would be closed to all of the user's
 * programs, so root's own home is used. Call it before anything asks GLib for those folders.
 */
void home_choose_folders(void);
