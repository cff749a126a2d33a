/* A KVM host's exits, and what they take from the CPUs of a guest that is traced too. */
#pragma once

#include "model/world.h"

/* If the machine is a guest, hands its CPUs to its host to follow. */
void kvm_tie(struct model *model, struct machine *guest);

void kvm_on_entry(const struct current_event *ev);
void kvm_on_exit(const struct current_event *ev);

/* After each event of a machine that has `guest_cpus`: brings those up to date with its threads. */
void kvm_follow(const struct current_event *ev);
