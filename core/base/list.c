#include "core/containers.h"

void dt_list_append(dt_list *list, dt_link *link) {
    *link = (dt_link){.previous = list->last};
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
    list->count++;
}

void dt_list_remove(dt_list *list, dt_link *link) {
    if (list->cursor == link) {
        list->cursor = link->next;
    }
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
    *link = (dt_link){0};
    list->count--;
}

dt_link *dt_list_pop(dt_list *list) {
    dt_link *link = list->first;
    if (link) {
        dt_list_remove(list, link);
    }
    return link;
}
