/* Saves all the rows of a question to a file, in the background. */
#pragma once

#include "ui/widgets/question.h"

struct save_job {
	struct job job;
	struct question question;
	char *path;
	bool may_replace;
};

/* JSON if the name ends in .json, else CSV. No half-written file is ever left under that name. */
struct save_job *save_start(struct stage *stage, const struct question *question, const char *path,
			    bool may_replace);

/* Tells the user once it is done, and clears *job. */
void save_refresh(struct stage *stage, struct save_job **job);
