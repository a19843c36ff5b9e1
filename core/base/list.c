#include "core/containers.h"

void dt_list_insert(dt_list *list, dt_link *link, dt_link *next) {
    dt_link **previous = next ? &next->previous : &list->last;
    *link = (dt_link){*previous, next};
    *(link->previous ? &link->previous->next : &list->first) = link;
    *previous = link;
    list->count++;
}

void dt_list_append(dt_list *list, dt_link *link) {
    dt_list_insert(list, link, NULL);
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
