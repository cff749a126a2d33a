/* A KVM host's exits, and what they take from the CPUs of a guest that is traced too. */
#pragma once

#include "model/tracker.h"

extern struct tracker kvm_tracker;
