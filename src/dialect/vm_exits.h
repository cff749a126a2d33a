/* Why a virtual machine's CPU left the guest. */
#pragma once

#include "base/base.h"

/* From the fields of kvm_exit; `isa` may be NONE. NULL for a reason that has no name here. */
const char *vm_exit_reason(int64_t isa, int64_t number);
