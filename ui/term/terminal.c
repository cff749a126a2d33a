#include "ui/term/terminal.h"
#include "ui/term/appearance.h"

#include "base/error.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define ESCAPE_DELAY_MS 100
#define NCV_UNDERLINE 2
#define MOUSE_OFF "\033[?1006;1000l"

static SCREEN *screen;
static struct termios saved_modes;
static char leave_sequence[256]; /* what leaves the full screen, ready for a signal handler */
static bool has_colour, is_rich, uses_mouse;
static enum glyph_set glyphs;
static attr_t shading; /* marks the selection on terminals with too few colours for a background */

static void restore_and_die(int number)
{
	if (write(STDOUT_FILENO, leave_sequence, strlen(leave_sequence)) >= 0)
		tcsetattr(STDIN_FILENO, TCSANOW, &saved_modes);
	raise(number);
}

static const char *capability(const char *name)
{
	const char *text = tigetstr(name);

	return text && (intptr_t)text != -1 ? text : "";
}

static void guard_against_crashes(void)
{
	static const int numbers[] = { SIGSEGV, SIGBUS,  SIGABRT, SIGFPE,  SIGILL, SIGTRAP,
				       SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU };
	struct sigaction action = { .sa_handler = restore_and_die,
				    .sa_flags = (int)SA_RESETHAND | SA_NODEFER },
			 old;

	g_snprintf(leave_sequence, sizeof leave_sequence, "%s%s%s%s%s", uses_mouse ? MOUSE_OFF : "",
		   strchr(capability("sgr0"), '$') ? "" : capability("sgr0"), capability("rmkx"),
		   capability("cnorm"), capability("rmcup"));
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
			sigaction(numbers[i], &action, NULL);
}

/* Terminals with direct colour take 0xRRGGBB in place of an index. */
static int colour(short index)
{
	if (COLORS <= 256 || index < 8)
		return index;
	return index < 16 ? index - 8 : colour_as_rgb(index);
}

static void set_up_colours(void)
{
	const char *no_color = g_getenv("NO_COLOR");

	has_colour = !(no_color && *no_color) && has_colors() && start_color() == OK &&
		     use_default_colors() == OK;
	is_rich = has_colour && COLORS >= 256;
	/* The Linux console cannot underline what it colours. */
	shading = !(termattrs() & A_UNDERLINE) || (has_colour && tigetnum("ncv") > 0 &&
						   tigetnum("ncv") & NCV_UNDERLINE)
			  ? A_REVERSE
			  : A_UNDERLINE;
	for (int ink = 0; has_colour && ink < INKS; ink++) {
		int front = colour(appearance_colour(ink, is_rich));
		int on_shade = front >= 0 ? front : colour(appearance_is_light() ? 232 : 254);

		init_extended_pair(1 + ink, front, -1);
		if (is_rich)
			init_extended_pair(1 + INKS + ink, on_shade,
					   colour(appearance_is_light() ? 254 : 237));
	}
}

static SCREEN *start_curses(const char *name)
{
	SCREEN *started = newterm(name, stdout, stdin);

	if (started && !*capability("cup")) {
		endwin();
		delscreen(started);
		return NULL;
	}
	return started;
}

bool terminal_open(GError **error)
{
	const char *name = g_getenv("TERM");

	/* If these are exported, ncurses never learns of a new size. */
	g_unsetenv("LINES");
	g_unsetenv("COLUMNS");
	tcgetattr(STDIN_FILENO, &saved_modes);
	screen = start_curses(NULL);
	if (!screen && g_strcmp0(name, "dumb") != 0)
		screen = start_curses("xterm-256color");
	if (!screen && g_strcmp0(name, "dumb") != 0)
		screen = start_curses("vt100");
	if (!screen)
		return fail(error, ERROR_FAILED,
			    "the terminal '%s' cannot move its cursor; try 'ttop info' or 'ttop "
			    "screen'",
			    name ? name : "");
	uses_mouse = appearance.mouse == MOUSE_YES &&
		     g_str_has_prefix(capability("kmous"), "\033[") &&
		     !strstr(termname(), "linux") &&
		     mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	mouseinterval(0);
	guard_against_crashes();
	glyphs = appearance_glyphs();
	cbreak();
	noecho();
	nonl();
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	set_up_colours();
	return true;
}

void terminal_close(void)
{
	if (!screen)
		return;
	curs_set(1);
	endwin();
	delscreen(g_steal_pointer(&screen));
	leave_sequence[0] = '\0';
}

void terminal_size(int *width, int *height)
{
	*width = COLS;
	*height = LINES;
}

bool terminal_has_resized(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_row || !size.ws_col ||
	    !is_term_resized(size.ws_row, size.ws_col))
		return false;
	return resizeterm(size.ws_row, size.ws_col) == OK;
}

static keycode read_mouse(void)
{
	MEVENT event;

	if (getmouse(&event) != OK ||
	    !(event.bstate & (BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED)))
		return K_NONE;

	enum mouse_kind wheel = event.bstate & BUTTON4_PRESSED ? MOUSE_WHEEL_UP : MOUSE_WHEEL_DOWN;

	return key_of_mouse((struct mouse){ event.bstate & BUTTON1_PRESSED ? MOUSE_CLICK : wheel,
					    event.x, event.y });
}

static keycode special_key(wint_t code)
{
	static const struct {
		wint_t code;
		keycode key;
	} keys[] = {
		{ KEY_UP, K_UP },         { KEY_DOWN, K_DOWN },     { KEY_LEFT, K_LEFT },
		{ KEY_RIGHT, K_RIGHT },   { KEY_PPAGE, K_PAGE_UP }, { KEY_NPAGE, K_PAGE_DOWN },
		{ KEY_HOME, K_HOME },     { KEY_END, K_END },       { KEY_DC, K_DELETE },
		{ KEY_BTAB, K_BACK_TAB }, { KEY_ENTER, K_ENTER },   { KEY_BACKSPACE, K_BACKSPACE },
		{ KEY_F(1), K_F1 },       { KEY_RESIZE, K_RESIZE },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (keys[i].code == code)
			return keys[i].key;
	return code == KEY_MOUSE ? read_mouse() : K_NONE;
}

keycode terminal_key(void)
{
	wint_t code;

	for (int status; (status = get_wch(&code)) != ERR;) {
		keycode key = status == KEY_CODE_YES ? special_key(code) : code;

		if (key == '\r' || key == '\b')
			return key == '\r' ? K_ENTER : K_BACKSPACE;
		if (key)
			return key;
	}
	return K_NONE;
}

static void show_spot(struct spot spot, attr_t shade)
{
	unsigned ink = spot.style & INK_MASK;
	bool is_shaded = spot.style & LOOK_SHADED;
	wchar_t glyph[] = { (wchar_t)glyph_in(glyphs, spot.glyph), 0 };
	attr_t looks = (spot.style & LOOK_BOLD ? A_BOLD : 0) |
		       (spot.style & LOOK_REVERSE ? A_REVERSE : 0) |
		       (spot.style & LOOK_UNDERLINE ? A_UNDERLINE : 0);
	cchar_t cell;

	if (is_shaded && !is_rich)
		looks ^= shade;
	if (!is_rich && (ink == INK_DIM || ink == INK_SLEEP))
		looks |= A_DIM;
	setcchar(&cell, glyph, looks,
		 (short)(has_colour ? 1 + ink + (is_shaded && is_rich ? INKS : 0) : 0), NULL);
	add_wch(&cell);
}

void terminal_show(struct canvas canvas, int caret)
{
	int first_shaded = canvas.height;

	for (int y = 0; y < canvas.height; y++)
		for (int x = 0; x < canvas.width; x++) {
			struct spot spot = *canvas_spot(canvas, x, y);

			if (spot.glyph == WIDE_TAIL && glyphs != GLYPHS_ASCII)
				continue;
			move(y, x);
			if (spot.style & LOOK_SHADED)
				first_shaded = MIN(first_shaded, y);
			/*
			 * In reverse video a low bar looks like a high one, so reverse only the
			 * axis.
			 */
			show_spot(spot,
				  shading == A_REVERSE && y > first_shaded ? A_NORMAL : shading);
		}
	leaveok(stdscr, caret < 0);
	move(canvas.height - 1, MAX(caret, 0));
	curs_set(caret >= 0);
	refresh();
}

void terminal_forget(void)
{
	clearok(curscr, TRUE);
}

bool terminal_copy(const char *text)
{
	g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));

	/* Send OSC 52 only to terminals known to take it, since some others would print it. */
	if (!*capability("Ms") && tigetflag("XT") <= 0 && !g_getenv("TMUX"))
		return false;
	return printf("\033]52;c;%s\a", encoded) > 0 && fflush(stdout) == 0;
}
